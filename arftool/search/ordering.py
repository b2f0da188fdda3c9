"""Each column's rows, sorted within every node, and kept so as the nodes split."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from arftool.arrays import Bools, Ints, sizes_of
from arftool.search.level import Level
from arftool.search.predictors import Predictors
from arftool.search.scan import Found, joined, scan
from arftool.workers import Workers

BLOCK_CELLS = 1 << 17
"""Columns are searched in blocks of about this many values, which stay in the cache."""


@dataclass(frozen=True)
class Move:
    """Where the rows of one level go in the next.

    New positions hold all first children, then all second children, and so on, between
    `bounds`. A row that is done with has a position past the last bound.
    """

    positions: Ints
    bounds: list[int]


@dataclass(frozen=True)
class _Block:
    slots: slice
    tied: bool
    buffer: Ints


class Ordering:
    """Sorted keys for each slot. `variables` (slots, nodes or 1) says what a slot holds.

    A key is a row's position in the level, under its value's rank if the slot has ties.
    """

    def __init__(self, predictors: Predictors, variables: Ints, keys: Ints, tied: Bools) -> None:
        self.predictors, self.variables, self._keys = predictors, variables, keys.ravel()
        self._rows = keys.shape[1]
        self._bits = _bits(self._rows)
        self._mask = (1 << self._bits) - 1
        self._move: Move | None = None
        width = max(BLOCK_CELLS // self._rows, 1)
        changes = [0, *np.flatnonzero(tied[1:] != tied[:-1]) + 1, len(keys)]
        firsts = [slot for low, high in pairwise(changes) for slot in _even(low, high, width)]
        self._blocks = [
            _Block(slice(low, high), bool(tied[low]), keys[low:high].ravel())
            for low, high in pairwise([*firsts, len(keys)])
        ]
        self._block_start = np.repeat(firsts, np.diff([*firsts, len(keys)]))
        self._stride = self._rows

    @classmethod
    def of_all_rows(cls, predictors: Predictors, workers: Workers) -> "Ordering":
        """For one root that holds every row."""
        count, rows = len(predictors.columns), len(predictors.columns[0])
        keys = np.empty((count, rows), np.int64)

        def sort(variable: int) -> bool:
            order, ranks = predictors.sort(variable)
            keys[variable] = order if ranks is None else ranks << _bits(rows) | order
            return ranks is not None

        tied = np.array(workers.map(sort, range(count), rows > 20_000))
        variables = np.arange(count)
        if rows <= BLOCK_CELLS // 2 and 0 < tied.sum() < count:  # gather like columns in blocks
            variables = tied.argsort(kind="stable")
            keys, tied = keys[variables], tied[variables]
        return cls(predictors, variables[:, None], keys, tied)

    @classmethod
    def of_rows(
        cls, predictors: Predictors, variables: Ints, rows: Ints, starts: Ints, repeats: bool
    ) -> "Ordering":
        """For any nodes, each with its own variables if need be. Rows may recur if `repeats`."""
        ranks, tied_columns = predictors.ranks
        sizes, bits = sizes_of(starts), _bits(len(rows))
        offsets = variables * ranks.shape[1]
        offsets = offsets.repeat(sizes, axis=1) if offsets.shape[1] > 1 else offsets
        keys = np.left_shift(ranks.take(offsets + rows), bits, dtype=np.int64)
        keys |= np.arange(len(rows))
        node_shift = bits + predictors.missing_rank.bit_length()
        nodes_at_once = 1 << (63 - node_shift)
        keys |= (np.arange(len(sizes)) % nodes_at_once << node_shift).repeat(sizes)
        for low, high in pairwise([*starts[:-1:nodes_at_once], len(rows)]):
            keys[:, low:high].sort(axis=1)
        tied = bool(repeats or tied_columns[variables].any())
        if not tied:
            keys &= (1 << bits) - 1
        return cls(predictors, variables, keys, np.full(len(keys), tied))

    def move(self, move: Move) -> None:
        """Follow the rows. The work is done with the next search, while a block is in the cache."""
        self._move = move

    def search(self, level: Level, workers: Workers) -> Found:
        factor = self.predictors.levels[self.variables] > 0
        factor = np.broadcast_to(factor, (len(factor), len(level.sizes)))

        def search_block(block: _Block) -> Found:
            keys = self._follow(block)
            positions, ranks = (
                (keys & self._mask, keys >> self._bits) if block.tied else (keys, None)
            )
            missing = self.predictors.missing_rank
            return scan(level, positions, ranks, factor[block.slots].flatten(), missing)

        rows = int(level.starts[-1])
        found = workers.map(search_block, self._blocks, rows * len(factor) > BLOCK_CELLS)
        self._rows, self._move = rows, None
        return joined(found)

    def offsets(self, slots: Ints) -> Ints:
        """Where each slot's keys begin, for `positions`."""
        first = self._block_start[slots]
        return first * self._stride + (slots - first) * self._rows

    def positions(self, places: Ints) -> Ints:
        """The positions in the level of the rows at these places among the sorted keys."""
        keys = self._keys.take(places, mode="clip")
        keys &= self._mask
        return keys

    def _follow(self, block: _Block) -> Ints:
        """The block's keys after a stable partition, which keeps them sorted within each child."""
        width = block.slots.stop - block.slots.start
        keys = block.buffer[: width * self._rows]
        if self._move is None:
            return keys
        bounds = self._move.bounds
        old = keys & self._mask if block.tied else keys
        new = self._move.positions.take(old, mode="wrap")
        moved = keys - old + new if block.tied else new
        keys = block.buffer[: width * bounds[-1]]
        earlier = None
        for low, high in pairwise(bounds):
            below = new < high
            places = np.flatnonzero(below if earlier is None else below ^ earlier)
            target = keys.reshape(width, -1)[:, low:high]
            moved.take(places.reshape(width, -1), out=target, mode="wrap")
            earlier = below
        return keys


def _bits(rows: int) -> int:
    return rows.bit_length()


def _even(low: int, high: int, width: int) -> list[int]:
    """The starts of blocks of at most `width` slots, as near to equal as they can be."""
    blocks = -(-(high - low) // width)
    return [low + (high - low) * block // blocks for block in range(blocks)]

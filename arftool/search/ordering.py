"""Each column's rows, sorted within every node, and kept so as the nodes split."""

import threading
from copy import copy
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from arftool.arrays import Bools, Ints, chunks, ranges, sizes_of, starts_of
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

    positions: np.ndarray
    bounds: list[int]

    @classmethod
    def of(cls, staying: Ints, rows: int, part_sizes: Ints) -> "Move":
        """`staying` holds the old position of each row of the next level."""
        kind = np.int32 if rows < 1 << 31 else np.int64
        positions = np.full(rows, len(staying), kind)
        positions[staying] = np.arange(len(staying), dtype=kind)
        return cls(positions, starts_of(part_sizes).tolist())


@dataclass(frozen=True)
class _Block:
    """Slots whose keys lie end to end in the buffer, from `start`."""

    slots: slice
    tied: bool
    start: int


class Ordering:
    """Sorted keys for each slot. `variables` (slots, nodes or 1) says what a slot holds.

    A key is a row's position in the level, under its value's rank if the slot has ties.
    """

    def __init__(self, predictors: Predictors, variables: Ints, keys: Ints, tied: Bools) -> None:
        self.predictors, self.variables, self._tied = predictors, variables, tied
        self._bits, self._cells = _bits(keys.shape[1]), keys.size
        self._mask = (1 << self._bits) - 1
        self._move: Move | None = None
        self._scratch = threading.local()
        self._lay_out(keys, max(BLOCK_CELLS // 2 // keys.shape[1], 1))

    def _lay_out(self, keys: Ints, width: int) -> None:
        self._buffer, self._rows, self._first = keys.ravel(), keys.shape[1], 0
        self._width, tied = width, self._tied
        changes = [0, *np.flatnonzero(tied[1:] != tied[:-1]) + 1, len(keys)]
        firsts = [slot for low, high in pairwise(changes) for slot in _even(low, high, self._width)]
        self._blocks = [
            _Block(slice(low, high), bool(tied[low]), low * self._rows)
            for low, high in pairwise([*firsts, len(keys)])
        ]
        self._block_of = np.arange(len(firsts)).repeat(np.diff([*firsts, len(keys)]))

    @classmethod
    def of_node(cls, predictors: Predictors, own_rows: Ints, workers: Workers) -> "Ordering":
        """For one node, whose rows rise."""
        count, rows = len(predictors.columns), len(own_rows)
        some = own_rows if rows < len(predictors.columns[0]) else None
        keys = np.empty((count, rows), np.int64)

        def sort(variable: int) -> bool:
            order, ranks = predictors.sort(variable, some, keys[variable])
            if ranks is not None:
                ranks <<= _bits(rows)
                np.bitwise_or(ranks, order, out=keys[variable])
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

    def catch_up(self, workers: Workers) -> None:
        workers.map(self._follow, self._blocks, bool(self._move) and self._rows > BLOCK_CELLS)
        self._rows, self._move = self._move.bounds[-1] if self._move else self._rows, None
        self._first = 0

    def part(self, first: int, end: int) -> "Ordering":
        """The ordering of the nodes between these positions. It takes over their keys."""
        part = copy(self)
        part._rows, part._first, part._width = end - first, first, 1
        part._blocks = [
            _Block(slice(slot, slot + 1), bool(self._tied[slot]), start + first)
            for slot, start in enumerate(self.offsets(np.arange(len(self._tied))).tolist())
        ]
        part._block_of = np.arange(len(self._tied))
        return part

    def search(self, level: Level, workers: Workers) -> Found:
        rows, slots = int(level.starts[-1]), len(self._tied)
        cells = BLOCK_CELLS
        if level.rules.criterion.intervals:
            # Its many small calls pay for more columns at once, as far as memory allows.
            cells = int(np.clip(self._cells // 5, cells, 4 * cells))
        width = min(cells // rows, slots if rows * slots <= BLOCK_CELLS else -(-slots // 2))
        if width >= 2 * self._width and rows <= BLOCK_CELLS:
            self._widen(width, workers)
        factor = self.predictors.levels[self.variables] > 0
        factor = np.broadcast_to(factor, (slots, len(level.sizes)))

        def search_block(block: _Block) -> Found:
            keys, missing = self._follow(block), self.predictors.missing_rank
            positions, ranks = (
                (keys & self._mask, keys >> self._bits) if block.tied else (keys, None)
            )
            sums = level.running_sums(positions, self._room(len(level.statistics), len(keys)))
            found = scan(level, sums, ranks, factor[block.slots].flatten(), missing)
            if level.rules.criterion.intervals:
                level.post(found.score)
            return found

        found = workers.map(search_block, self._blocks, rows * slots > BLOCK_CELLS)
        self._rows, self._move, self._first = rows, None, 0
        level.untied.clear()  # they refer back to the level, and would outlive it
        return joined(found)

    def offsets(self, slots: Ints) -> Ints:
        """Where each slot's keys begin, for `positions`."""
        origins = np.array([block.start - block.slots.start * self._rows for block in self._blocks])
        return origins[self._block_of[slots]] + slots * self._rows

    def positions(self, places: Ints) -> Ints:
        """The positions in the level of the rows at these places among the sorted keys."""
        keys = self._buffer.take(places, mode="clip")
        keys &= self._mask
        return keys

    def members(self, places: Ints, lengths: Ints, groups: Ints) -> Ints:
        """The positions of the rows in these pieces of the sorted keys, one group after another."""
        return self.positions(ranges(places, lengths))

    def _widen(self, width: int, workers: Workers) -> None:
        self.catch_up(workers)
        slots = len(self._tied)
        if len(self._buffer) > slots * self._rows:
            self._buffer = np.concatenate([self._keys(block) for block in self._blocks])
        self._lay_out(self._buffer.reshape(slots, -1), width)

    def _keys(self, block: _Block, rows: int | None = None) -> Ints:
        cells = (block.slots.stop - block.slots.start) * (rows or self._rows)
        return self._buffer[block.start : block.start + cells]

    def _follow(self, block: _Block) -> Ints:
        """The block's keys after a stable partition, which keeps them sorted within each child."""
        keys = self._keys(block)
        if self._first:
            keys -= self._first
        if self._move is None:
            return keys
        bounds, width = self._move.bounds, block.slots.stop - block.slots.start
        parts: list[list[np.ndarray]] = [[] for _ in bounds[1:]]
        for chunk in chunks(len(keys)) if width == 1 else [slice(None)]:
            old = keys[chunk] & self._mask if block.tied else keys[chunk]
            new = self._move.positions.take(old, mode="wrap")
            moved = keys[chunk] - old + new if block.tied else new
            earlier = None
            for pieces, high in zip(parts, bounds[1:], strict=True):
                below = new < high
                (places,) = (below if earlier is None else below ^ earlier).nonzero()
                pieces.append(moved.take(places, mode="wrap").reshape(width, -1))
                earlier = below
        keys = self._keys(block, bounds[-1])
        np.concatenate(list(chain(*parts)), axis=1, out=keys.reshape(width, -1))
        return keys

    def _room(self, statistics: int, cells: int) -> Ints:
        """This thread's array for running sums. A large new one costs as much as filling it."""
        if len(getattr(self._scratch, "sums", ())) < statistics * cells:
            self._scratch.sums = np.empty(statistics * cells, np.int64)
        return self._scratch.sums[: statistics * cells].reshape(statistics, cells)


def _bits(rows: int) -> int:
    return rows.bit_length()


def _even(low: int, high: int, width: int) -> list[int]:
    """The starts of blocks of at most `width` slots, as near to equal as they can be."""
    blocks = -(-(high - low) // width)
    return [low + (high - low) * block // blocks for block in range(blocks)]

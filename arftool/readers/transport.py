"""SAS transport files, versions 5 and 8.

pyreadstat reads past the end of a member and ignores a row that is cut short, so the file is
cut into members and checked here first. The layout is that of SAS technical paper TS-140.
"""

import struct
from dataclasses import dataclass, replace

import pyreadstat

from arftool.errors import ArfError
from arftool.readers.choice import choose
from arftool.readers.content import Content
from arftool.readers.numbers import parse_number
from arftool.readers.statistical import SAS, ValueLabels, call, format_key, read_package
from arftool.readers.table import Table, spelled
from arftool.settings import Settings

RECORD = 80
_HEADER = b"HEADER RECORD*******"
_TRANSPORT = replace(SAS, title="SAS transport", read=pyreadstat.read_xport)
_FORMAT_COLUMNS = {"FMTNAME", "START", "END", "LABEL", "TYPE"}


@dataclass(frozen=True)
class Member:
    name: str
    start: int
    end: int
    rows_start: int
    row_bytes: int
    columns: frozenset[str]


def read_transport(content: Content, settings: Settings, notes: list[str]) -> Table:
    starts = _headers(content, b"MEMB", 0, len(content))
    if not starts:
        raise ArfError(
            "The SAS transport file holds no data set, or is cut short. Export it again."
        )
    members = [_member(content, *span) for span in zip(starts, [*starts[1:], len(content)])]  # noqa: B905
    catalogs = [member for member in members if member.columns >= _FORMAT_COLUMNS]
    tables = [member for member in members if member not in catalogs] or members
    offered = members if settings.member else tables
    chosen = offered[choose([member.name for member in offered], settings.member, "member")]
    formats: dict = {}
    for catalog in catalogs:
        formats |= _formats(_alone(content, catalog))
    return read_package(_TRANSPORT, _alone(content, chosen), settings, notes, formats)


def _headers(content: Content, kind: bytes, start: int, end: int, most: int = -1) -> list[int]:
    found: list[int] = []
    while len(found) != most and (start := content.find(_HEADER + kind, start, end)) >= 0:
        if start % RECORD == 0:
            found.append(start)
        start += 1
    return found


def _member(content: Content, start: int, end: int) -> Member:
    damaged = ArfError(
        "The SAS transport file is damaged or cut short in a header. Get a new copy."
    )
    head = content[start : start + 5 * RECORD]
    observations = _headers(content, b"OBS", start, end, most=1)
    size, count = head[74:78], head[4 * RECORD + 53 : 4 * RECORD + 58]
    if not observations or size not in (b"0136", b"0140") or not count.isdigit():
        raise damaged
    first = start + 5 * RECORD
    if first + int(count) * int(size) > observations[0] or observations[0] + RECORD > end:
        raise damaged
    fields = [
        struct.unpack_from(">h2xh2x8s", content, first + index * int(size))
        for index in range(int(count))
    ]
    if not all(
        2 <= width <= 8 if kind == 1 else kind == 2 and width > 0 for kind, width, _ in fields
    ):
        raise damaged
    name = head[2 * RECORD + 8 :][: 32 if head[20:26] == b"MEMBV8" else 8]
    return Member(
        name.decode("latin-1").strip(),
        start,
        end,
        observations[0] + RECORD,
        sum(width for _, width, _ in fields),
        frozenset(column.decode("latin-1").strip().upper() for _, _, column in fields),
    )


def _alone(content: Content, member: Member) -> Content:
    """A transport file that holds just this member."""
    if not member.row_bytes:
        raise ArfError(f"The data set {member.name} has no variables. Export it again.")
    rows, rest = divmod(member.end - member.rows_start, member.row_bytes)
    if (
        member.end % RECORD
        or rest >= RECORD
        or content[member.end - rest : member.end].strip(b" \0")
    ):
        raise ArfError(
            f"The SAS transport file is cut short in row {rows + 1:,} of {member.name}. Get a new "
            "copy, transferred as binary."
        )
    if (member.start, member.end) == (3 * RECORD, len(content)):
        return content
    return content[: 3 * RECORD] + content[member.start : member.end]


def _formats(content: Content) -> ValueLabels:
    """The labels of single values in a data set written by PROC FORMAT's CNTLOUT."""
    data, _ = call(_TRANSPORT, content, encoding="ISO-8859-1")
    cells = {name.upper(): [str(cell).strip() for cell in data[name]] for name in data}
    formats: dict[str, dict[str, str]] = {}
    wanted = (cells.get(name, []) for name in ("FMTNAME", "TYPE", "START", "END", "LABEL"))
    for name, kind, start, end, label in zip(*wanted, strict=False):
        if start == end and kind == "C":
            formats.setdefault(format_key("$" + name.lstrip("$")), {})[start] = label
        elif start == end and kind == "N" and (value := parse_number(start)) is not None:
            formats.setdefault(format_key(name), {})[spelled(value)] = label
    return formats

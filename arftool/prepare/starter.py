"""A config to start from. Until it is edited, it changes nothing."""

import json
import re
from collections.abc import Iterable

from arftool.options.settings import READ_OPTIONS, Settings
from arftool.prepare.profile import ColumnProfile, Profile
from arftool.readers.text.numbers import is_missing

MOST_LEVELS = 60
MOST_VALUES = 10_000


def starter_config(profile: Profile, settings: Settings) -> str:
    *others, response = profile.columns
    usable = [column for column in others if not column.left_out and not column.problem]
    lines = [
        "# Edit this, then run: arf grow DATA --config THIS_FILE",
        f"response: {_scalar(response.name)}",
        f"# predictors: {_list(column.name for column in usable[:200])}",
    ]
    given = {key: getattr(settings, key) for key in READ_OPTIONS}
    lines += [f"{key}: {_scalar(str(value))}" for key, value in given.items() if value is not None]
    if faulty := [column for column in others if column.problem]:
        lines += ["", *(f"# {_one_line(column.problem or '')}" for column in faulty)]
        lines.append(f"exclude: {_list(column.name for column in faulty)}")
    if codes := [column.name for column in usable if column.looks_like_codes]:
        lines += ["", "# These numbers look like codes. Name those that are categories:"]
        lines.append(f"# factors: {_list(codes)}")
    if recodes := _recodes([*usable, response], response):
        lines += ["", "# Shorten the names on the right. Levels given the same name are merged."]
        lines += ["recode:", *recodes]
    lines += [
        "",
        "# ordered: {COLUMN: [Low, Medium, High]}",
        "# missing: {COLUMN: [99]}",
        "# labels: {COLUMN: Its name in the report}",
        "# where: {COLUMN: [Values of the rows to keep]}",
    ]
    return "\n".join(lines) + "\n"


def _recodes(columns: list[ColumnProfile], response: ColumnProfile) -> list[str]:
    lines: list[str] = []
    for column in columns:
        levels = [
            level for level in column.levels if column is not response or not is_missing(level)
        ]
        if not 0 < len(levels) <= MOST_LEVELS or len(lines) > MOST_VALUES:
            continue
        lines.append(f"  {_scalar(column.name)}:")
        lines += [f"    {_scalar(level)}: {_scalar(level)}" for level in levels if len(level) < 200]
        if column.missing:
            lines.append(f'    # "": Blank    # makes a level of the {column.missing:,} missing')
    return lines


def _list(names: Iterable[str]) -> str:
    return f"[{', '.join(map(_scalar, names))}]"


def _scalar(text: str) -> str:
    """Plain where YAML allows it. A JSON string is a YAML string too."""
    if re.fullmatch(r"\w([\w ./+-]*[\w.+])?", text) and text.casefold() != "null":
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)

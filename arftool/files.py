"""Writing outputs: whole or not at all, and never over an input or another kind of file."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from arftool.errors import ArfError, UsageError

PathLike = str | os.PathLike[str]
Output = Literal["model", "report", "figure", "table", "config"]

_ENDINGS: dict[Output, tuple[str, ...]] = {
    "model": (".json",),
    "report": (".pdf", ".docx"),
    "figure": (".pdf", ".svg", ".png"),
    "table": (".csv",),
    "config": (".yaml", ".yml"),
}
_DATA_ENDINGS = (".tsv", ".xpt", ".sas7bdat", ".sav", ".dta", ".parquet", ".xlsx", ".xls")
_TELLING_ENDINGS = set(_DATA_ENDINGS).union(*_ENDINGS.values())


def check_outputs(
    outputs: Mapping[Output, PathLike | None], inputs: Iterable[PathLike | None]
) -> None:
    """Refuse, before any work is done, outputs that cannot or must not be written."""
    taken = [(Path(path), "an input") for path in inputs if path]
    for kind, output in ((kind, Path(path)) for kind, path in outputs.items() if path is not None):
        if str(output) == "-":
            raise UsageError("This output cannot go to standard output. Give a file name.")
        for other, role in taken:
            if _same_file(output, other):
                raise UsageError(f"{output} is also {role}. Choose another name for the output.")
        device, ending = (
            os.path.exists(output) and not os.path.isfile(output),
            output.suffix.lower(),
        )
        if ending not in _ENDINGS[kind] and (
            ending in _TELLING_ENDINGS or kind == "report" and not device
        ):
            raise UsageError(
                f"{output} is named as another kind of file, and this output is a {kind}. Give a "
                f"name that ends in {' or '.join(_ENDINGS[kind])}."
            )
        if os.path.isdir(output):
            raise ArfError(f"Cannot write {output}: it is a folder. Give a file name.")
        if not os.path.isdir(output.parent):
            raise ArfError(f"Cannot write {output}: there is no folder {output.parent}.")
        if not device:
            _try_writing(output)
        taken.append((output, "another output"))


def _try_writing(path: Path) -> None:
    """Make and remove an empty file beside the output. Permissions alone would not tell."""
    draft = _draft_of(path)
    try:
        with suppress(FileNotFoundError):
            os.close(os.open(path, os.O_WRONLY))
        draft.touch()
        draft.unlink()
    except OSError as error:
        raise _unwritable(path, error) from error


def _draft_of(path: PathLike) -> Path:
    return Path(os.path.realpath(path)).with_name(f".arf-{os.urandom(8).hex()}.tmp")


def _unwritable(path: PathLike, error: OSError) -> ArfError:
    return ArfError(f"Cannot write {path}: {error.strerror}. Choose another place.")


def write_atomically(path: PathLike, content: bytes) -> None:
    """Write beside the target and rename, so that a failure leaves the earlier file whole."""
    target, draft = Path(os.path.realpath(path)), _draft_of(path)
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
            Path(path).write_bytes(content)
            return
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _same_file(first: Path, second: Path) -> bool:
    if os.path.exists(first) and os.path.exists(second):
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)

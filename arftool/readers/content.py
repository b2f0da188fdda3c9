"""The bytes of a data file, their hash, and their text."""

import codecs
import gzip
import hashlib
import io
import mmap
import os
import sys
import zlib
from collections.abc import Callable, Collection
from threading import Thread

import numpy as np

from arftool.errors import ArfError, UsageError

Content = bytes | mmap.mmap

MAX_UNPACKED = 2 * 2**30
MAX_EXPANSION = 200
ALWAYS_UNPACKED = 128 * 2**20


def read_content(path: str) -> Content:
    """A file is mapped, not copied, so that its unused columns take no memory."""
    try:
        if path == "-":
            return sys.stdin.buffer.read()
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size < 2**20:
                return file.read()
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        if path == "-":
            raise ArfError(f"Cannot read standard input: {error.strerror}.") from error
        raise ArfError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def start_hashing(content: Content) -> Callable[[], str]:
    """Hash on a thread, beside the parsing. The function returned waits for the SHA-256."""
    digest = hashlib.sha256()
    thread = Thread(target=digest.update, args=(content,), daemon=True)
    thread.start()

    def result() -> str:
        thread.join()
        return digest.hexdigest()

    return result


def unpacked_limit(packed: int) -> int:
    return min(MAX_UNPACKED, max(ALWAYS_UNPACKED, MAX_EXPANSION * packed))


def check_unpacked(size: int, packed: int) -> None:
    if size > (limit := unpacked_limit(packed)):
        raise ArfError(
            f"The file unpacks to more than {limit // 2**20:,} MiB, the limit for its size. "
            "Save it as plain CSV."
        )


def gunzipped(content: Content) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as file:
            data = file.read(unpacked_limit(len(content)) + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ArfError("The gzip file is damaged or cut short. Get a new copy.") from error
    check_unpacked(len(data), len(content))
    return data


def is_plain(content: Content) -> bool:
    """Whether the bytes are ASCII, which needs no decoding. NUL would point to UTF-16."""
    return b"\0" not in content[:4096] and np.frombuffer(content, np.uint8).max(initial=0) < 128


def decoded(content: Content, encoding: str | None, notes: list[str]) -> str:
    if encoding is None and is_plain(content):
        return str(content, "ascii")
    if encoding is None:
        from bs4 import UnicodeDammit

        # A byte-order mark, then these in turn. Guessing by statistics misreads short UTF-8.
        found = UnicodeDammit(bytes(content), user_encodings=["utf-8", "cp1252", "latin-1"])
        text, name = found.unicode_markup or "", found.original_encoding or ""
        if 5 * text.count("\0", 0, 4096) > len(text[:4096]):
            raise ArfError("The file is not text. If it is UTF-16, give --encoding utf-16-le.")
        if not name.startswith("utf"):
            notes.append(f"The text was read as {name}. If letters look wrong, give --encoding.")
        return text
    try:
        return str(content, encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise UsageError(f"There is no --encoding {encoding!r}. Try utf-8 or cp1252.") from error
    except ValueError as error:
        raise ArfError(f"The text is not {encoding}: {error}. Give another --encoding.") from error


def decoded_fields(
    texts: Collection[str], encoding: str | None, notes: list[str]
) -> dict[str, str]:
    """Each text in its true encoding, from fixed-width fields that were read as Latin-1."""
    proper = {text: text for text in texts}
    if not (raw := sorted(text for text in texts if not text.isascii())):
        return proper
    fields = [text.encode("latin-1") for text in raw]
    if encoding is None or "utf8" in encoding.lower().replace("-", ""):
        # A field that is too short for its text may end in part of a UTF-8 character.
        whole = [field[: codecs.utf_8_decode(field, "replace", False)[1]] for field in fields]
        letters = b"\n".join(whole).decode(errors="replace")
        fields = fields if letters.isascii() or "\ufffd" in letters else whole
    joined = decoded(b"\x1e".join(fields), encoding, notes)
    return proper | dict(zip(raw, joined.split("\x1e"), strict=False))

"""The bytes of a data file, and their hash."""

import gzip
import hashlib
import io
import mmap
import os
import sys
import zlib
from collections.abc import Callable
from threading import Thread

from arftool.decoding import Content
from arftool.errors import ArfError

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

"""The standard streams, made safe whatever the shell has done with them."""

import os
import sys
from typing import TextIO


def reopen() -> None:
    """Buffer the output, and write UTF-8 to all but a terminal.

    An unbuffered stream drops what a full disk will not take, and says nothing. A closed stream
    is replaced, so that no file takes its number: messages then vanish, and other use fails.
    """
    for number, mode in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.open(os.devnull, mode)  # takes the lowest free number, which is this one
    sys.stdin = sys.stdin or open(0, closefd=False)  # noqa: SIM115
    sys.stdout, sys.stderr = _writer(1, sys.stdout), _writer(2, sys.stderr)


def _writer(number: int, stream: TextIO | None) -> TextIO:
    encoding = stream.encoding if stream and stream.isatty() else "utf-8"
    return open(number, "w", 1, encoding, "backslashreplace", closefd=False)

"""From a path to bytes and to numbered lines."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128

from eventdetect.files import disk, limits
from eventdetect.files.batch import ROWS, FileError, RawRows

BLOCK = 8 << 20
PIECE = 1 << 15  # A block is decoded in pieces that fit the processor's cache, which is several times as quick.
# Marks bytes that are not text. Unicode keeps U+FFFF for such uses, whereas the usual U+FFFD turns up in real files.
UNDECODABLE = "\uffff"

_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"BZh9": "compressed with bzip2",
    b"\xfd7zX": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
}


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """A file's content, and the file itself."""
    try:
        if path.exists() and not path.is_file():
            raise FileError(path, "is a folder or a pipe, not a file")
        with path.open("rb") as file:
            start = file.peek(4)[:4]
            if start in _OTHER_FORMATS:
                raise FileError(path, f"is {_OTHER_FORMATS[start]}: save it as CSV, JSON Lines or Parquet")
            yield cast(IO[bytes], gzip.open(file)) if start.startswith(b"\x1f\x8b") else file, file  # noqa: SIM115
    except EOFError:
        raise FileError(path, "the gzip file is cut off: copy or download it again") from None
    except (gzip.BadGzipFile, zlib.error):
        raise FileError(path, "the gzip file is damaged: copy or download it again") from None
    except OSError as error:
        raise FileError(path, error.strerror or "cannot be read") from None


def start_of(path: Path) -> bytes:
    """Enough of a file's content to tell what it is."""
    with unpacked(path) as (content, _):
        return content.read(1 << 16)


def first_text(path: Path, encoding: str) -> str:
    return start_of(path).decode(encoding, "replace").lstrip("\ufeff \t\r\n")


def signature(path: Path) -> str:
    """As `disk.signature`, with a plain error for a file that cannot be read."""
    with unpacked(path):
        return disk.signature(path)


def digest(path: Path) -> str:
    """A name for a file's bytes."""
    hashed = xxh3_128()
    with unpacked(path) as (_, file):
        while block := file.read(1 << 20):
            hashed.update(block)
    return hashed.hexdigest()


def check_expansion(path: Path, size: int, unpacked_size: int) -> None:
    if unpacked_size > max(limits.FREE_EXPANSION_BYTES, limits.EXPANSION * size):
        raise FileError(path, f"unpacks to more than {limits.EXPANSION} times its size, which is the limit")


def lines(path: Path, encoding: str) -> Iterator[RawRows]:
    """A text file as the column `line`, with `UNDECODABLE` for bytes that are not text."""
    row = 1
    for block, done in blocks(path, encoding, BLOCK):
        # Several times as quick as Arrow's `split_pattern`: take the breaks out, and say where each line then ends.
        ends = np.flatnonzero(np.frombuffer(block if block.endswith(b"\n") else block + b"\n", np.uint8) == ord("\n"))
        offsets = pa.py_buffer(np.append(0, ends - np.arange(len(ends))).astype(np.int32))
        every = pa.StringArray.from_buffers(len(ends), offsets, pa.py_buffer(block.replace(b"\n", b"")))
        if pc.max(pc.binary_length(every)).as_py() > limits.LINE_CHARACTERS:
            too_long = pc.index(pc.greater(pc.utf8_length(every), limits.LINE_CHARACTERS), True).as_py()
            if too_long >= 0:
                raise FileError(path, f"the line is longer than {limits.LINE_CHARACTERS:,} characters", row + too_long)
        for start in range(0, len(every), ROWS):
            some = every[start : start + ROWS]
            yield RawRows(pa.table({"row": np.arange(row, row + len(some)), "line": some}), done)
            row += len(some)


def not_in(encoding: str) -> str:
    return f"not {encoding} text: name the encoding with --encoding, such as cp1252 or utf-16"


def blocks(path: Path, encoding: str, characters: int) -> Iterator[tuple[bytes, float]]:
    """A text file as UTF-8, cut at line ends, and the share of it that has been read."""
    with unpacked(path) as (content, file), io.TextIOWrapper(content, encoding, "surrogateescape") as text:
        size = path.stat().st_size
        try:
            for number in count():
                pieces = [_as_utf8(text.read(min(PIECE, left))) for left in range(characters, 0, -PIECE)]
                if number == 0:
                    pieces[0] = pieces[0].removeprefix("\ufeff".encode())
                if not any(pieces):
                    return
                check_expansion(path, file.tell(), content.tell())
                yield b"".join([*pieces, _as_utf8(text.readline(limits.LINE_CHARACTERS + 1))]), file.tell() / size
        except UnicodeError:
            raise FileError(path, f"the file is {not_in(encoding)}") from None


def _as_utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return re.sub("[\ud800-\udfff]+", UNDECODABLE, text).encode()

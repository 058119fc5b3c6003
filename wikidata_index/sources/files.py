"""Streams a dump file, compressed or not, and names the cause when it is damaged."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from wikidata_index.errors import LoadError
from wikidata_index.progress import Progress, part

BLOCK_BYTES = 1 << 22
MAX_LINE_BYTES = 1 << 28  # Wikimedia's longest lines are 1 MB
_HEAD_BYTES = 1 << 16
_WIKI_IN_NAME = re.compile(r"(?P<wiki>[a-z_]+wik[a-z]+)(?:-\d{8}|-\d{4}-\d\d-\d\d)?(?=-)")
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class DumpFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.name
        with self._opened() as (_, stream):
            self.head: bytes = stream.read(_HEAD_BYTES)
        self.size = path.stat().st_size
        named = _WIKI_IN_NAME.match(self.name)
        self.wiki = named["wiki"] if named else ""  # such as enwiki
        self.edition = named[0] if named else ""  # such as enwiki-20260101

    def error(self, cause: str) -> LoadError:
        return LoadError(f"{self.name} {cause}.")

    def blocks(self, progress: Progress) -> Iterator[bytes]:
        """The content, a few megabytes of whole lines at a time."""
        with self._opened() as (raw, stream), ThreadPoolExecutor(1) as reader:
            # The next block is decompressed on another core while the caller parses this one.
            coming = reader.submit(self._read_block, stream)
            while block := coming.result():
                progress(f"Reading {self.name}", raw.tell() / self.size)
                coming = reader.submit(self._read_block, stream)
                yield block

    def _read_block(self, stream: IO[bytes]) -> bytes:
        block = stream.read(BLOCK_BYTES)
        rest_of_line = stream.readline(MAX_LINE_BYTES)
        if len(rest_of_line) == MAX_LINE_BYTES:
            raise self.error(f"has a line longer than {MAX_LINE_BYTES >> 20} MB")
        return block + rest_of_line

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        try:
            with self.path.open("rb") as raw:
                start = raw.peek(8)
                openers = (fn for magic, fn in _DECOMPRESSORS.items() if start.startswith(magic))
                stream = next(openers, lambda plain: plain)(raw)
                if stream.peek(3).startswith(codecs.BOM_UTF8):
                    stream.read(3)
                yield raw, stream
        except EOFError as error:
            raise self.error("is truncated: download it again") from error
        except (OSError, zlib.error, lzma.LZMAError) as error:
            if isinstance(error, OSError) and error.strerror:
                raise self.error(f"cannot be read: {error.strerror}") from error
            raise self.error(f"is damaged: {error}") from error


def with_progress(files: list[DumpFile], progress: Progress) -> Iterator[tuple[DumpFile, Progress]]:
    """Each file with its own part of the progress, in proportion to its size."""
    total, done = sum(file.size for file in files), 0
    for file in files:
        yield file, part(progress, done / total, (done + file.size) / total)
        done += file.size

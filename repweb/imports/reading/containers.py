"""Opens archives and tells the kinds of file apart by their content."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any, cast
from weakref import WeakSet

import charset_normalizer

from repweb.imports.reading import limits
from repweb.imports.reading.limits import OverLimit, Refused

HEAD_BYTES = 1 << 20
DAMAGE = (EOFError, NotImplementedError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error)

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_GZIP, _ZIP, _XLS = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_UNSUPPORTED = re.compile(
    rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a|Rar!\x1a|7z\xbc\xaf|BZh\d1AY|\xfd7zXZ|PAR1\x15|SQLite f"
)
_X_ARCHIVE_POSTS = re.compile(r"(^|/)tweets?(-part\d+)?\.js$")
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^./]|(readme|licen[cs]e)[^/]*$)|/$", re.IGNORECASE)
_within_limit: WeakSet[IO[bytes]] = WeakSet()  # so that a gzip file is measured only once


class _Cursor(io.RawIOBase):
    """Reads a shared file from its start, within the size limit, and leaves it open."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        data = self._file.read(len(buffer))
        self._position += len(data)
        limits.check_file_size(self._position)
        buffer[: len(data)] = data
        return len(data)


@dataclass(frozen=True, slots=True)
class Member:
    """One file that is not an archive."""

    name: str
    file: IO[bytes]
    is_workbook: bool = False

    def head(self, size: int = HEAD_BYTES) -> bytes:
        self.file.seek(0)
        return self.file.read(size)

    def encoding(self) -> str:
        head = self.head()
        if _UNSUPPORTED.match(head):
            raise Refused("This kind of file is not read. Use CSV, a spreadsheet, JSON or text.")
        if len(head) == HEAD_BYTES:
            # Stop between two characters, whether they take one byte or two.
            space = head.rfind(b" ")
            head = head[: space + space % 2] or head
        matches = charset_normalizer.from_bytes(head, cp_isolation=_ENCODINGS, threshold=1)
        # Almost any bytes pass for Windows-1252, so it never wins over valid Unicode.
        match = min(matches, key=lambda found: found.encoding == "cp1252", default=None)
        if match is None:
            raise Refused(
                "The file is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding."
            )
        return match.encoding

    def text(self, encoding: str) -> io.TextIOWrapper:
        """Bytes that the encoding lacks become lone surrogates, for their row to be rejected."""
        raw = io.BufferedReader(_Cursor(self.file), 1 << 16)
        return io.TextIOWrapper(raw, encoding, errors="surrogateescape", newline="")


def members(file: IO[bytes], name: str, depth: int = 0) -> Iterator[Member]:
    member = Member(name, file)
    magic = member.head(4)
    if magic == _XLS:
        yield Member(name, file, is_workbook=True)
    elif not magic.startswith((_GZIP, _ZIP)):
        yield member
    elif depth > limits.MAX_ARCHIVE_DEPTH:
        raise OverLimit(f"Archives are nested more than {limits.MAX_ARCHIVE_DEPTH} deep.")
    elif magic == _ZIP:
        yield from _zip_members(file, name, depth)
    else:
        yield from members(_gunzip(file), re.sub(r"(?i)\.gz$", "", name), depth + 1)


def _gunzip(file: IO[bytes]) -> IO[bytes]:
    packed = file.seek(-4, io.SEEK_END)
    stated = int.from_bytes(file.read(4), "little")
    file.seek(0)
    unpacked = gzip.GzipFile(fileobj=file, mode="rb")
    if file not in _within_limit:
        size = len(unpacked.read(4 * HEAD_BYTES))
        likely = packed * size / max(file.tell(), 1)
        # The stated size wraps at 4 GB and covers only the last member, so it proves nothing.
        if max(stated, likely * 2) > limits.MAX_FILE_BYTES:
            while block := unpacked.read(4 * HEAD_BYTES):
                size += len(block)
                limits.check_file_size(size)
        limits.check_file_size(size)
        _within_limit.add(file)
    return cast(IO[bytes], unpacked)


def _zip_members(file: IO[bytes], name: str, depth: int) -> Iterator[Member]:
    archive = zipfile.ZipFile(file)
    names = archive.namelist()
    # An X archive also holds likes, private messages and media, none of which are posts.
    wanted = [part for part in names if _X_ARCHIVE_POSTS.search(part)] or names
    limits.check_file_size(sum(archive.getinfo(part).file_size for part in wanted))
    if _WORKBOOK_PARTS.intersection(names):
        yield Member(name, file, is_workbook=True)
        return
    if "[Content_Types].xml" in names:
        raise Refused("This is an Office document but not a spreadsheet. Paste its text instead.")
    for part in wanted:
        if _CLUTTER.search(part):
            continue
        try:
            inner = archive.open(part)
        except (RuntimeError, NotImplementedError) as error:
            raise Refused(
                "The zip file has a password or an unusual compression. Unpack it first."
            ) from error
        yield from members(inner, PurePosixPath(part).name, depth + 1)

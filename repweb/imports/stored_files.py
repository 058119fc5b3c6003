"""Keeps an uploaded file in PostgreSQL, and reads it back as a file."""

import hashlib
import io
import struct
import time
from collections.abc import Iterable
from functools import lru_cache
from typing import IO, Any, cast

from django.db import connection

from repweb.errors import UserError
from repweb.imports.models import Upload

PART_BYTES = 1 << 20
WAIT_FOR_PART_SECONDS = 60
_COPY_START, _COPY_END = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"


def part_numbers(size: int) -> tuple[list[int], list[int]]:
    """The parts that a reader asks for first, and the rest. Archives are indexed at their end."""
    numbers = range(-(-size // PART_BYTES))
    return sorted({*numbers[:3], *numbers[-1:]}), list(numbers[3:-1])


def _read_part(file: IO[bytes], number: int) -> bytes:
    file.seek(number * PART_BYTES)
    return file.read(PART_BYTES)


def fingerprint(file: IO[bytes], size: int) -> str:
    """From the size and both ends, so that it takes no longer for a huge file."""
    digest = hashlib.sha256(str(size).encode())
    for number in part_numbers(size)[0]:
        digest.update(_read_part(file, number))
    return digest.hexdigest()


def store_parts(upload: Upload, file: IO[bytes], numbers: Iterable[int]) -> None:
    """Binary COPY, since a query's parameter would be sent as hexadecimal."""
    with connection.cursor() as cursor, connection.wrap_database_errors:
        for number in numbers:
            data = _read_part(file, number)
            row = struct.pack("!h5i", 3, 4, upload.pk, 4, number, len(data)) + data
            cursor.copy_expert(
                "COPY imports_uploadpart (upload_id, number, data) FROM STDIN (FORMAT binary)",
                io.BytesIO(_COPY_START + row + _COPY_END),
                2 * PART_BYTES,
            )


class _StoredFile(io.RawIOBase):
    def __init__(self, upload: Upload) -> None:
        self._upload = upload
        self._position = 0
        self._part = lru_cache(maxsize=4)(self._fetch)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max((0, self._position, self._upload.size)[whence] + offset, 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._upload.size:
            return 0
        number, start = divmod(self._position, PART_BYTES)
        data = self._part(number)[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _fetch(self, number: int) -> bytes:
        """Reading starts while the rest of a large file is still being stored."""
        deadline = time.monotonic() + WAIT_FOR_PART_SECONDS
        parts = self._upload.parts.filter(number=number).values_list("data", flat=True)
        while (data := parts.first()) is None:
            unread = Upload.objects.filter(pk=self._upload.pk, is_read=False).exists()
            if not unread or time.monotonic() > deadline:
                raise UserError("The upload was interrupted. Upload the file again.")
            time.sleep(0.1)
        return bytes(data)


def open_stored(upload: Upload) -> IO[bytes]:
    return cast(IO[bytes], io.BufferedReader(_StoredFile(upload)))

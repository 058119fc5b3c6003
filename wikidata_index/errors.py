from collections.abc import Iterator
from contextlib import contextmanager
from errno import EDQUOT, ENOSPC
from pathlib import Path


class LoadError(Exception):
    """Wikipedia could not be loaded. The message names the cause, for an administrator."""


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (ENOSPC, EDQUOT):
            message = f"The disk that holds {folder} is full. Free some space and try again."
            raise LoadError(message) from error
        raise LoadError(f"Cannot write to {folder}: {error.strerror or error}.") from error

"""The data folder and the private files in it. Settings import this, so no Django."""

import fcntl
import hashlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

# A Unix socket's path holds about 104 bytes, and the servers' file names take the rest.
LONGEST_SOCKET_FOLDER = 70


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


def data_folder() -> Path:
    chosen = os.environ.get("REPWEB_DATA_DIR") or platformdirs.user_data_dir("repweb")
    return private_folder(Path(chosen).expanduser().resolve())


def socket_folder(data_dir: Path) -> Path:
    """The data folder, by a path that is short and plain enough for a socket's URL."""
    name = str(data_dir)
    if len(name) <= LONGEST_SOCKET_FOLDER and name.isascii() and not set(name) & set(" ,;%?#&+@"):
        return data_dir
    links = Path(tempfile.gettempdir(), f"repweb-{os.getuid()}")
    links.mkdir(mode=0o700, exist_ok=True)
    if links.lstat().st_uid != os.getuid():
        raise PermissionError(f"{links} belongs to another user. Remove it, or set TMPDIR.")
    link = links / hashlib.sha256(os.fsencode(data_dir)).hexdigest()[:12]
    with locked(links / "lock"):
        if not link.is_symlink():
            link.symlink_to(data_dir)
    return link


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for an exclusive lock, which the kernel frees if this process is killed."""
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def secret_key(data_dir: Path) -> str:
    path = data_dir / "secret-key"
    with locked(path):
        if not path.stat().st_size:
            path.chmod(0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()

"""Finds a wiki's newest complete dump, and downloads it: resumable, and checked."""

import hashlib
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import urllib3

from wikidata_index.errors import LoadError, writing_to
from wikidata_index.progress import Progress, part
from wikidata_index.titles import language_of_wiki
from wikidata_index.web import WebClient

CORE, LINKS, TEXT = "core", "links", "text"
SMALL_PART_BYTES = 500 * 10**6
_CORE_TABLES = ("page", "redirect", "linktarget", "categorylinks", "page_props")
# The download, the staging files, the snapshot and the tables, for each byte downloaded.
_DISK_PER_BYTE = {CORE: 6.0, LINKS: 7.0, TEXT: 3.0}
_DATES_TO_TRY = 4
_BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class RemoteFile:
    url: str
    size: int
    algorithm: str
    checksum: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True)
class RemoteDump:
    wiki: str
    date: str
    parts: dict[str, list[RemoteFile]]

    def download_size(self, parts: Collection[str]) -> int:
        return sum(file.size for name in parts for file in self.parts[name])

    def disk_size(self, parts: Collection[str]) -> int:
        """An estimate of the most that is in use during the load."""
        return round(sum(self.download_size([name]) * _DISK_PER_BYTE[name] for name in parts))

    def choose(self, links: bool | None = None, text: bool | None = None) -> list[str]:
        """The parts to load. An optional one that is left open is taken if it is small."""
        chosen = [CORE]
        for name, wanted in (LINKS, links), (TEXT, text):
            if wanted and name not in self.parts:
                raise LoadError(f"The dump of {self.wiki} of {self.date} has no {name}.")
            is_small = name in self.parts and self.download_size([name]) <= SMALL_PART_BYTES
            if wanted or (wanted is None and is_small):
                chosen.append(name)
        return chosen


def find_dump(client: WebClient, mirror: str, wiki: str, date: str = "") -> RemoteDump:
    """Never `latest`, which mixes the files of two dumps while the newer is being made."""
    if not language_of_wiki(wiki):
        raise LoadError(f"{wiki} is not a wiki's name, such as simplewiki or eswiki.")
    if (listing := client.get(f"{mirror}/{wiki}/")) is None:
        raise LoadError(f"{mirror} has no wiki called {wiki}.")
    dates = [date] if date else sorted(set(re.findall(r'href="(\d{8})/?"', listing.text)))
    usable = []
    for day in dates[::-1][:_DATES_TO_TRY]:
        folder = f"{mirror}/{wiki}/{day}"
        status = client.get_json(f"{folder}/dumpstatus.json") or {}
        parts = _parts(dict(_finished_files(status, folder)), f"{wiki}-{day}-")
        if parts.keys() == {CORE, LINKS, TEXT}:
            return RemoteDump(wiki, day, parts)
        if CORE in parts:
            usable.append(RemoteDump(wiki, day, parts))
    if not usable:
        raise LoadError(f"{mirror} has no complete dump of {wiki} {date}".strip() + ".")
    return max(usable, key=lambda dump: len(dump.parts))


def _finished_files(status: dict[str, Any], folder: str) -> Iterator[tuple[str, RemoteFile]]:
    for job in status.get("jobs", {}).values():
        for name, file in job.get("files", {}).items() if job.get("status") == "done" else ():
            algorithm = "sha1" if "sha1" in file else "md5"
            if algorithm in file and "size" in file:
                yield name, RemoteFile(f"{folder}/{name}", file["size"], algorithm, file[algorithm])


def _parts(files: dict[str, RemoteFile], prefix: str) -> dict[str, list[RemoteFile]]:
    text = "pages-articles.xml.bz2"
    wanted = {
        CORE: [f"{table}.sql.gz" for table in _CORE_TABLES],
        LINKS: ["pagelinks.sql.gz"],
        TEXT: [text if prefix + text in files else "pages-articles-multistream.xml.bz2"],
    }
    return {
        name: [files[prefix + ending] for ending in endings]
        for name, endings in wanted.items()
        if all(prefix + ending in files for ending in endings)
    }


def download_dump(
    client: WebClient, dump: RemoteDump, parts: Collection[str], folder: Path, progress: Progress
) -> list[Path]:
    """`folder` belongs to this wiki: what is left there from another of its dumps is removed."""
    files = [file for name in parts for file in dump.parts[name]]
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder.iterdir():
            if not path.name.startswith(f"{dump.wiki}-{dump.date}-"):
                path.unlink()
        needed = dump.disk_size(parts) - sum(path.stat().st_size for path in folder.iterdir())
        if (free := shutil.disk_usage(folder).free) < needed:
            raise LoadError(
                f"{dump.wiki} needs about {needed / 1e9:,.1f} GB of disk, and the disk that holds "
                f"{folder} has {free / 1e9:,.1f} GB free."
            )
        total, done = max(dump.download_size(parts), 1), 0
        for file in files:
            share = part(progress, done / total, (done + file.size) / total)
            _download(client, file, folder / file.name, share)
            done += file.size
    return [folder / file.name for file in files]


def _download(client: WebClient, file: RemoteFile, path: Path, progress: Progress) -> None:
    path.touch()
    stalls = 0
    while (size := path.stat().st_size) < file.size:
        if stalls == client.attempts:
            raise LoadError(f"The download of {file.name} keeps breaking off. Try again to resume.")
        if stalls:
            client.sleep(2 ** (stalls - 1))
        with suppress(urllib3.exceptions.HTTPError):  # the connection broke
            _append_rest(client, file, path, progress)
        stalls = 0 if path.stat().st_size > size else stalls + 1
    progress(f"Checking {file.name}", 1)
    with path.open("rb") as content:
        checksum = hashlib.file_digest(content, file.algorithm).hexdigest()
    if checksum != file.checksum:
        path.unlink()
        raise LoadError(f"{file.name} does not match its checksum, and was discarded. Try again.")


def _append_rest(client: WebClient, file: RemoteFile, path: Path, progress: Progress) -> None:
    headers = {"Range": f"bytes={path.stat().st_size}-", "Accept-Encoding": "identity"}
    if (response := client.get(file.url, headers=headers, stream=True)) is None:
        raise LoadError(f"{file.url} is missing from the server.")
    # A server that cannot resume sends the whole file.
    with response, path.open("ab" if response.status_code == 206 else "wb") as content:
        while content.tell() <= file.size and (block := response.raw.read1(_BLOCK_BYTES)):
            content.write(block)
            step = (
                f"Downloading {file.name}: {content.tell() / 1e6:,.0f} of {file.size / 1e6:,.0f} MB"
            )
            progress(step, min(content.tell() / file.size, 1))

"""Times `load_wikipedia` on generated dumps, and then a worker on the index that it made.

    python benchmarks/wikipedia_index.py simple|quarter [--scale 0.1] [--keep FOLDER]

The slice in ../shared lends its titles to the dumps, and is the yardstick for chunking.
Needs Linux, for the shared part of a process's memory.
"""

import argparse
import csv
import gzip
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks.wikipedia_dumps import SHAPES, write_dumps  # noqa: E402
from classifier.papers.chunking import chunk  # noqa: E402
from wikidata_index.build import build_snapshot  # noqa: E402
from wikidata_index.progress import silent  # noqa: E402
from wikidata_index.snapshot import Wiki  # noqa: E402
from wikidata_index.sources.dumps import find_dumps  # noqa: E402
from wikidata_index.staging import Staging  # noqa: E402

DATA = ROOT.parent / "shared" / "data"
WORKERS = 3
READY = """
import time; start = time.perf_counter()
from repweb.cli import configure_process; configure_process()
import django; django.setup()
from classifier.papers.chunking import chunk
from repweb.runtime.lease import server_lease
from repweb.wikipedia.index import current_wikipedia
imports = time.perf_counter() - start
with server_lease(broker=False):
    start = time.perf_counter()
    chunk("The first tweet about a bank", current_wikipedia().for_language("en"))
    print(f"Worker ready: {imports:.2f} s of imports, and {time.perf_counter() - start:.3f} s to "
          "open the index and chunk a tweet")
"""


def slice_wiki(folder: Path) -> Wiki:
    if not (folder / "snapshot").exists():
        staging = Staging(folder / "staging")
        find_dumps([DATA / "wikipedia-slice"])[0].read(staging, silent)
        build_snapshot(staging, folder / "snapshot", silent)
    return Wiki(folder / "snapshot")


def size_of(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # files come and go during the load
            total += path.stat().st_size
    return total


def time_load(dumps: Path, data: Path) -> None:
    """Counts every process that has this data folder in its environment: PostgreSQL's too."""
    start, memory, disk, cpu = time.perf_counter(), 0, 0, {}
    command = [sys.executable, ROOT / "manage.py", "load_wikipedia", dumps]
    log = data.with_name("load.log")
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as load:
        while load.poll() is None:
            in_use = 0
            for process in psutil.process_iter():
                with suppress(psutil.Error):
                    if process.pid != os.getpid() and _belongs_to(process, data):
                        in_use += process.memory_full_info().pss
                        cpu[process.pid] = sum(process.cpu_times()[:2])
            memory, disk = max(memory, in_use), max(disk, size_of(data))
            time.sleep(0.5)
    if load.returncode:
        sys.exit(log.read_text()[-2000:])
    print(
        f"Load: {time.perf_counter() - start:.0f} s, {sum(cpu.values()):.0f} s of CPU, peak memory "
        f"{memory / 1e6:,.0f} MB\nDisk: dumps {size_of(dumps) / 1e6:,.0f} MB, peak besides them "
        f"{disk / 1e6:,.0f} MB, afterwards {size_of(data) / 1e6:,.0f} MB"
    )


def _belongs_to(process: psutil.Process, data: Path) -> bool:
    # PostgreSQL writes over its environment, but works in its data folder.
    in_folder = Path(process.cwd()).is_relative_to(data)
    return in_folder or process.environ().get("REPWEB_DATA_DIR") == str(data)


def chunking_rate(wiki: Wiki, tweets: list[str]) -> float:
    start = time.process_time()
    for tweet in tweets:
        chunk(tweet, wiki)
    return len(tweets) / (time.process_time() - start)


def snapshot_memory(snapshot: Path, tweets: list[str], everyone, results) -> None:
    wiki = Wiki(snapshot)
    chunking_rate(wiki, tweets)
    wiki.memberships.sum()
    everyone.wait()
    maps = [m for m in psutil.Process().memory_maps() if m.path.startswith(str(snapshot))]
    results.put((sum(m.rss for m in maps), sum(m.pss for m in maps)))
    everyone.wait()


def measure_sharing(snapshot: Path, tweets: list[str]) -> None:
    context = multiprocessing.get_context("spawn")
    everyone, results = context.Barrier(WORKERS), context.Queue()
    arguments = [snapshot, tweets, everyone, results]
    workers = [context.Process(target=snapshot_memory, args=arguments) for _ in range(WORKERS)]
    for worker in workers:
        worker.start()
    resident, shares = zip(*(results.get() for _ in workers), strict=True)
    print(
        f"Snapshot: {size_of(snapshot) / 1e6:,.0f} MB on disk; each of {WORKERS} workers maps "
        f"{max(resident) / 1e6:,.0f} MB, and together they take {sum(shares) / 1e6:,.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the dumps for the next run")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch:
        kept, data = options.keep or Path(scratch), Path(scratch, "data")
        yardstick = slice_wiki(kept / "slice")
        dumps = kept / f"{options.shape}-{options.scale:g}"
        if not dumps.exists():
            real_titles = [yardstick.title(page) for page in range(len(yardstick.targets))]
            unfinished = dumps.with_name("unfinished")
            write_dumps(unfinished, SHAPES[options.shape].scaled(options.scale), real_titles)
            unfinished.rename(dumps)

        os.environ["REPWEB_DATA_DIR"] = str(data)
        os.environ.pop("DATABASE_URL", None)
        time_load(dumps, data)
        subprocess.run([sys.executable, "-c", READY], cwd=ROOT, check=True)
        (snapshot,) = data.glob("cache/wikipedia/snapshots/*/en.*")
        with gzip.open(DATA / "replab" / "train.csv.gz", "rt", encoding="utf-8") as file:
            tweets = [row["text"] for row in islice(csv.DictReader(file), 20_000)]
        measure_sharing(snapshot, tweets)
        wiki = Wiki(snapshot)
        rates = [max(chunking_rate(w, tweets) for _ in range(3)) for w in (wiki, yardstick)]
        print("Chunking: {:,.0f} tweets a second, and {:,.0f} on the slice".format(*rates))
        print("On a machine that must first derive the snapshot from PostgreSQL:")
        shutil.rmtree(snapshot)
        subprocess.run([sys.executable, "-c", READY], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()

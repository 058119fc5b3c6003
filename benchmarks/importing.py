"""Times reading and storing a CSV file, before classification, and exporting it again.

python -m benchmarks.importing [--rows 1000000]
"""

import argparse
import csv
import os
import random
import resource
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import django

from repweb.cli import configure_process

WORDS = (
    "the bank app branch fees service card profit staff today again never más atención cliente "
    "queue closed shares report great slow waiting customers new chief regulator €5 #fail &amp;"
)
FIRST_SECOND = 1_700_000_000


def write_posts(path: Path, rows: int) -> None:
    """Half of the rows are about one entity, and the rest about nineteen others."""
    generator, words = random.Random(0), WORDS.split()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["entity", "tweet_id", "created_at", "author", "language", "text"])
        for row in range(rows):
            entity = f"Company {generator.randrange(1, 20) if row % 2 else 0}"
            second = FIRST_SECOND + 8 * row
            writer.writerow(
                [
                    entity,
                    (second * 1000 - 1288834974657) << 22 | generator.randrange(1 << 22),
                    f"{datetime.fromtimestamp(second, UTC):%Y-%m-%dT%H:%M:%SZ}",
                    f"user{generator.randrange(200_000)}",
                    "en",
                    f"{entity}, {' '.join(generator.choices(words, k=18))}",
                ]
            )


def peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def time_import(title: str, path: Path) -> None:
    from repweb.imports.importing import read_upload
    from repweb.imports.uploads import start_import
    from repweb.mentions.counts import fold_counts

    start, processor = time.perf_counter(), time.process_time()
    with path.open("rb") as file:
        upload = start_import(file, path.name)
    assert upload.batch and upload.batch.job
    read_upload(upload.batch.job, upload)  # queues the classifying, which nothing runs
    fold_counts()
    seconds = time.perf_counter() - start
    print(
        f"{title}: {upload.added:,} added, {upload.present:,} present in {seconds:.1f} s "
        f"({time.process_time() - processor:.1f} s of Python), "
        f"{upload.read / seconds:,.0f} rows/s, peak memory {peak_megabytes()} MB",
        flush=True,
    )


def time_exports(rows: int) -> None:
    from repweb.exports.formats import CONTENT_TYPES, export
    from repweb.mentions.filters import MentionFilter

    for file_format in CONTENT_TYPES:
        start = time.perf_counter()
        size = sum(map(len, export(MentionFilter(None, {}), file_format)))
        print(
            f"export as {file_format}: {size / 1e6:,.0f} MB, "
            f"{rows / (time.perf_counter() - start):,.0f} rows/s, "
            f"peak memory {peak_megabytes()} MB",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory(prefix="repweb-benchmark-") as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ["REPWEB_DATA_DIR"] = f"{folder}/data"
        configure_process()
        django.setup()
        from repweb.runtime import schema
        from repweb.runtime.lease import server_lease

        path = Path(folder, "posts.csv")
        write_posts(path, rows)
        with server_lease(broker=False):
            schema.migrate()
            print(f"{rows:,} rows; memory before reading {peak_megabytes()} MB", flush=True)
            time_import("new file", path)
            time_import("the same file again", path)
            time_exports(rows)


if __name__ == "__main__":
    main()

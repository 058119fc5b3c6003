"""Kills each part of a running installation at random moments, and fills its disk.

python -m benchmarks.faults [--faults 50] [--seed 0]

The disk is a tmpfs mounted as the data folder, which takes root; other users skip that fault.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from contextlib import ExitStack
from itertools import cycle, islice, product

from tests.faults.suite import ACTIVITIES, FAULTS, KILLS, Suite
from tests.support.installation import Installation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        installation = Installation(folder)
        installation.data_dir.mkdir()
        can_mount = os.geteuid() == 0
        if can_mount:
            mount = ["mount", "-t", "tmpfs", "-o", "size=2g", "tmpfs", installation.data_dir]
            subprocess.run(mount, check=True)
            stack.callback(subprocess.run, ["umount", installation.data_dir])
        stack.callback(installation.stop)
        suite = Suite(installation.up(), folder, options.seed, rows=2000)
        pairs = list(product(ACTIVITIES, FAULTS if can_mount else KILLS))
        random.Random(options.seed).shuffle(pairs)
        for number, (activity, fault) in enumerate(islice(cycle(pairs), options.faults), 1):
            started = time.monotonic()
            try:
                reasons = suite.run_round(activity, fault)
            except Exception:
                print(f"{fault} during {activity}:\n{installation.log.read_text()[-6000:]}")
                raise
            failures = "".join(f"; failed, then retried: {reason}" for reason in set(reasons))
            seconds = time.monotonic() - started
            print(f"{number:3} {fault} during {activity}: {seconds:.0f} s{failures}", flush=True)
        print(
            f"{options.faults} faults, {suite.interrupted} of them while a job was open. "
            f"{len(suite.uploads) * suite.rows:,} tweets are stored once each, and all "
            f"{suite.acknowledged.total():,} acknowledged labels are there."
        )


if __name__ == "__main__":
    main()

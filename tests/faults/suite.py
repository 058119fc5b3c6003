"""Breaks a running installation at random moments, and checks that nothing is lost.

`benchmarks/faults.py` runs it at length; `test_faults.py` runs a few rounds.
"""

import random
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg2
import requests

from classifier.tasks import CLASSES, Task
from tests.support.client import Administrator
from tests.support.installation import in_background, wait_until
from tests.support.sample_files import write_posts, write_wikipedia

KILLS = ("worker", "web", "redis", "postgres")
FAULTS = (*KILLS, "disk")
ACTIVITIES = ("import", "retrain", "index")
POLARITIES = CLASSES[Task.POLARITY]
OPEN_JOBS = "SELECT count(*) FROM jobs_job WHERE state IN ('queued', 'running', 'waiting')"
OUTAGES = (requests.RequestException, psycopg2.Error)


class Suite:
    def __init__(self, installation, files, seed=0, rows=3000):
        """`files` is a folder for the inputs, on a disk that is never filled."""
        self.installation, self.files, self.rows = installation, Path(files), rows
        self.chance = random.Random(seed)
        self.wikipedia = write_wikipedia(self.files / "wikipedia", filler=20 * rows)
        self.client = Administrator(installation)
        self.uploads = []
        self.acknowledged = Counter()
        self.interrupted = 0
        self.start_import()
        self.settle()
        self.mention_ids = [pk for (pk,) in installation.query("SELECT id FROM mentions_mention")]

    def start_import(self):
        tag = f"file{len(self.uploads)}"
        self.uploads.append(write_posts(self.files / f"{tag}.csv", self.rows, tag))
        for _ in range(self.chance.choice([1, 2])):  # at times, the same file twice at once
            self.client.upload(self.uploads[-1])

    def start_retrain(self):
        for _ in range(2):
            self.label()
            self.client.api("/retrain", "POST", json={})

    def start_index(self):
        self.command = self.installation.spawn("load_wikipedia", self.wikipedia)
        loading = f"{OPEN_JOBS} AND kind = 'wikipedia.load'"
        wait_until(
            lambda: self.installation.query(loading)[0][0] or self.command.poll() is not None
        )

    def label(self):
        """Only a label that changes something is recorded, and only that one is counted."""
        mention_id, code = random.choice(self.mention_ids), random.randrange(len(POLARITIES))
        body = {"mention_ids": [mention_id], "polarity": POLARITIES[code]}
        if self.client.api("/labels", "POST", json=body)["changed"]:
            self.acknowledged[mention_id, code] += 1

    def try_to_label(self):
        with suppress(*OUTAGES):
            self.label()

    def kill(self, victim):
        marks = {"redis": "valkey", "postgres": "postgres"}
        processes = []
        for process in self.installation.processes():
            with suppress(psutil.Error):
                if victim in marks:
                    is_victim = process.name().startswith(marks[victim])
                else:
                    is_victim = ["repweb.runtime.child", victim] == process.cmdline()[3:5]
                processes += [process] * is_victim
        assert processes, f"no {victim} is running"
        # All of its processes, or just one.
        for process in self.chance.choice([processes, [self.chance.choice(processes)]]):
            with suppress(psutil.Error):
                process.kill()

    def fill_disk(self):
        """Only for a data folder on a small file system of its own."""
        assert self.installation.data_dir.is_mount()
        ballast = self.installation.data_dir / "ballast"
        with ballast.open("wb", buffering=0) as file:
            until = time.monotonic() + 60
            while time.monotonic() < until:
                try:
                    file.write(bytes(1 << 20))
                except OSError:
                    until = min(until, time.monotonic() + 3)
                    time.sleep(0.01)
        ballast.unlink()

    def settle(self):
        def idle():
            with suppress(*OUTAGES):
                healthy = self.client.get("/health").json()["worker"]
                return healthy and self.installation.query(OPEN_JOBS) == [(0,)]

        wait_until(idle, 300)

    def run_round(self, activity, fault):
        self.command = None
        getattr(self, f"start_{activity}")()
        with in_background(self.try_to_label, 0.2):
            time.sleep(self.chance.uniform(0, 1))
            self.interrupted += bool(self.installation.query(OPEN_JOBS)[0][0])
            self.fill_disk() if fault == "disk" else self.kill(fault)
            time.sleep(1.5)
        self.settle()
        if self.command:
            self.command.wait(120)
        failed = self.installation.query("SELECT id, error FROM jobs_job WHERE state = 'failed'")
        assert all(reason for _, reason in failed), failed
        assert fault == "disk" or not failed, failed
        for job_id, _ in failed:  # as a user would, once there is room again
            with suppress(requests.HTTPError):  # a step is retried with its job
                self.client.post(f"/jobs/{job_id}/retry/")
        self.settle()
        self.check()
        return [reason for _, reason in failed]

    def check(self):
        query, expected = self.installation.query, len(self.uploads) * self.rows
        assert query("SELECT error FROM jobs_job WHERE state <> 'done'") == []
        tweets = query("SELECT count(*), count(DISTINCT tweet_id) FROM mentions_tweet")
        assert tweets == [(expected, expected)]
        classified = query(
            """SELECT count(*), count(p.mention_id), count(m.dimension_predicted)
               FROM mentions_mention m LEFT JOIN mentions_prediction p ON p.mention_id = m.id"""
        )
        assert classified == [(expected, expected, expected)]
        assert query("SELECT DISTINCT added + present FROM imports_upload") == [(self.rows,)]
        assert len(query("SELECT DISTINCT version_id FROM mentions_prediction")) == 1

        stored = Counter(query("SELECT mention_id, value FROM mentions_label"))
        assert not self.acknowledged - stored
        newest = "SELECT DISTINCT ON (1) mention_id, value FROM mentions_label ORDER BY 1, id DESC"
        in_force = "SELECT id, polarity FROM mentions_mention WHERE polarity_source = 2 ORDER BY 1"
        assert query(newest) == query(in_force)
        counted = """SELECT polarity, sum(posts) FROM mentions_dailycount
                     GROUP BY 1 HAVING sum(posts) <> 0 ORDER BY 1"""
        real = "SELECT polarity, count(*) FROM mentions_mention GROUP BY 1 ORDER BY 1"
        assert query(counted) == query(real)

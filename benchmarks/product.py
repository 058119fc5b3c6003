"""Times the product through its pages, its API and its commands. Needs ../shared.

python -m benchmarks.product [--sizes dev 1000 100000 1000000] [--peer FOLDER] [--keep FOLDER]

`dev` is RepLab's dev tweets as they are; a number is that many recombined ones, half of them
about one entity. Each size gets a new installation with the Wikipedia slice loaded.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import requests

from benchmarks import product_measures as measures
from benchmarks.product_measures import p95, seconds, slowly_until, wait_idle
from benchmarks.product_posts import BIG_ENTITY, SHARED, replab, write_dev, write_recombined
from classifier.tasks import CLASSES, Task
from tests.support.client import Administrator
from tests.support.ids import find_ids
from tests.support.installation import Installation, in_background

REPEATS, ANALYSTS, THINKING_SECONDS = 20, 20, 3
READS = (
    "/",
    "/alerts/",
    "/tweets/",
    "/tweets/?q=the",
    "/tweets/?q=%22credit+card%22+-offer",
    "/entities/{entity_id}/",
    "/entities/{entity_id}/?dates=all",
    "/entities/{entity_id}/?weight=reach",
    "/entities/{entity_id}/?dimension=governance&language=es&retweets=exclude",
    "/entities/{entity_id}/compare/",
    "/entities/{entity_id}/stories/",
    "/entities/{entity_id}/categories/",
    "/entities/{entity_id}/review/next/",
    "/entities/{entity_id}/audit/next/",
    "/entities/{entity_id}/tweets/",
    "/entities/{entity_id}/tweets/?dimension=innovation&polarity=negative",
    "/entities/{entity_id}/tweets/?q=barclays",
    "/entities/{entity_id}/tweets/?q=libor+-diamond",
    "/entities/{entity_id}/tweets/?confidence_below=0.5",
    "/entities/{entity_id}/tweets/?source=analyst",
    "/stories/{story_id}/",
    "/tweets/{mention_id}/",
    "/tweets/{mention_id}/similar/",
    "/training/",
    "/upload/",
    "/api/entities",
    "/api/tweets?entity={entity_id}",
    "/api/tweets?q=fine",
    "/api/entities/{entity_id}/breakdown",
)


def show(what: str, value: float, unit: str) -> None:
    print(f"  {what:<84} {value:>10,.{0 if value >= 20 else 1}f} {unit}", flush=True)


def peer_rate(folder: Path, posts: Path) -> float:
    python, here = folder / "bin" / "python", Path(__file__).parent
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        install = ["-m", "pip", "install", "--quiet", "-r", here / "peer-requirements.txt"]
        subprocess.run([python, *install], check=True)
    write_dev(posts)
    printed = subprocess.check_output([python, "-P", here / "peer.py", posts])
    rates = json.loads(printed.splitlines()[-1])
    print("Peers, prediction alone")
    show("SetFit", rates["setfit"], "tweets/s")
    show("its encoder as int8 ONNX", rates["int8"], "tweets/s")
    return rates["setfit"]


class Run:
    def __init__(self, folder: Path, size: str, peer: float | None) -> None:
        self.installation, self.peer = Installation(folder), peer
        self.posts, self.chance = folder / "posts.csv", random.Random(0)
        if size == "dev":
            self.count = write_dev(self.posts)
        else:
            self.count = int(size)
            write_recombined(self.posts, self.count)

    def start(self) -> None:
        run = self.installation.run
        run("load_wikipedia", SHARED / "wikipedia-slice")
        run("import_entities", SHARED / "replab" / "entities.csv")
        first_page = lambda: requests.get(self.installation.up().url).raise_for_status()  # noqa: E731
        show("`up` to the first page", seconds(first_page), "s")
        self.client = Administrator(self.installation)
        slowly_until(lambda: self.client.get("/health").json()["worker"])
        wait_idle(self.installation)
        time.sleep(10)  # nobody uploads in the second that the workers start

    def finish(self, job: dict) -> None:
        slowly_until(lambda: not self.client.api(f"/jobs/{job['id']}")["is_open"])
        assert self.client.api(f"/jobs/{job['id']}")["state"] == "done"

    def upload(self) -> None:
        memory = [0.0]
        started = time.perf_counter()
        with in_background(lambda: memory.append(measures.megabytes(self.installation)), 3):
            pressed, job = measures.upload_by_page(self.client, self.posts)
            measures.first_results(self.client)
            show("page: sending the file, to its preview", pressed - started, "s")
            show("page: Import to first results", time.perf_counter() - pressed, "s")
            self.finish(job)
            rate = self.count / (time.perf_counter() - started)
            show("page: file to all predictions stored", rate, "tweets/s")
            if self.peer:
                show("    against SetFit", rate / self.peer, "times")
            show(
                "stories and alerts, afterwards",
                seconds(partial(wait_idle, self.installation)),
                "s",
            )
        memory.append(measures.megabytes(self.installation))
        show("peak memory, all processes", max(memory), "MB")
        [(entity_id,)] = self.installation.query(
            f"SELECT id FROM entities_entity WHERE name = '{BIG_ENTITY}'"
        )
        self.ids = find_ids(self.installation.query, entity_id)

    def read(self, path: str) -> str:
        send = self.client.post if path.endswith("/next/") else self.client.get
        return send(path, headers={"Authorization": f"Bearer {self.client.token}"}).text

    def reads(self) -> None:
        self.paths = [path.format(**self.ids) for path in READS]
        for path in self.paths:  # grows as pages name their panels
            pages: list[str] = []
            times = [seconds(lambda: pages.append(self.read(path))) for _ in range(REPEATS)]  # noqa: B023
            show(f"{path[:70]} (first {1000 * times[0]:,.0f})", p95(times), "ms p95")
            self.paths += [panel for panel in measures.panels(pages[0]) if panel not in self.paths]

    def analysts(self) -> None:
        def work(seed: int) -> list[float]:
            chance, times = random.Random(seed), []
            for _ in range(10):
                time.sleep(chance.uniform(0, 2 * THINKING_SECONDS))
                times.append(seconds(partial(self.read, chance.choice(self.paths))))
            return times

        with ThreadPoolExecutor(ANALYSTS) as pool:
            times = [taken for own in pool.map(work, range(ANALYSTS)) for taken in own]
        show(f"{ANALYSTS} analysts at once, no errors", p95(times), "ms p95")

    def classify(self) -> None:
        texts = [row["text"] for row in self.chance.sample(replab("dev"), 200)]
        bodies = [{"entity_id": self.ids["entity_id"], "text": text} for text in texts]
        times = [seconds(partial(self.client.api, "/classify", "POST", json=b)) for b in bodies]
        show(f"API: classify one text (first {1000 * times[0]:,.0f})", p95(times), "ms p95")

    def label(self) -> None:
        polarity = self.chance.choice(CLASSES[Task.POLARITY])
        body = {"mention_ids": [self.chance.randrange(self.count) + 1], "polarity": polarity}
        self.client.api("/labels", "POST", json=body)

    def retrain(self) -> None:
        for _ in range(15):  # too few to start a training by themselves
            self.label()
        retraining = lambda: self.finish(self.client.api("/retrain", "POST", json={}))  # noqa: E731
        show("API: retrain and re-score everything", seconds(retraining), "s")
        wait_idle(self.installation)

    def label_while_busy(self) -> None:
        more = self.posts.with_name("more.csv")
        write_recombined(more, 20_000, seed=1)
        self.label()
        started = time.perf_counter()
        job = self.client.upload(more)["job"]
        self.client.api("/retrain", "POST", json={})
        times: list[float] = []
        with in_background(lambda: times.append(seconds(self.label)), 0.1):
            self.finish(job)
        show("saving a label during an import and a retrain", p95(times), "ms p95")
        show("    that import of 20,000, by the API", time.perf_counter() - started, "s")
        wait_idle(self.installation)

    def commands(self) -> None:
        """With nothing else running, so each also starts and stops the database."""
        folder, more = self.installation.folder, self.posts.with_name("more.csv")
        count = min(self.count, 50_000)
        write_recombined(more, count, seed=2)
        for title, arguments in {
            f"import_tweets, {count:,} more": ["import_tweets", more],
            "export_tweets": ["export_tweets", "--out", folder / "export.csv"],
            "report": ["report", "--entity", BIG_ENTITY, "--out", folder / "report.html"],
            "backup": ["backup", folder / "backup"],
        }.items():
            show(f"command: {title}", seconds(partial(self.installation.run, *arguments)), "s")


STAGES = ("reads", "analysts", "classify", "retrain", "label_while_busy", "commands")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="*", default=["dev", "1000", "100000", "1000000"])
    parser.add_argument("--stages", nargs="*", default=STAGES, choices=STAGES)
    parser.add_argument("--peer", type=Path, help="SetFit's environment; made if it is missing")
    parser.add_argument("--keep", type=Path, help="keep the installations in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        peer = options.peer and peer_rate(options.peer, Path(scratch, "peer.csv"))
        for size in options.sizes:
            run = Run((options.keep or Path(scratch)) / size, size, peer)
            print(f"{run.count:,} mentions" + " (RepLab dev)" * (size == "dev"))
            try:
                run.start()
                run.upload()
                for stage in options.stages:
                    if stage == "commands":
                        run.installation.stop()
                    getattr(run, stage)()
            finally:
                run.installation.stop()


if __name__ == "__main__":
    main()

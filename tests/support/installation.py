"""A whole RepWeb in its own data folder, driven as a user drives it."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import psycopg2
from psycopg2.extensions import make_dsn

from repweb.runtime.folders import socket_folder

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[2] / "manage.py")]
PASSWORD = "a long test password"


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return result


@contextmanager
def in_background(work, pause):
    stop = threading.Event()

    def repeat():
        while not stop.wait(pause):
            work()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


class Installation:
    def __init__(self, folder, program=MANAGE, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = self.folder / "data"
        self.log = self.folder / "up.log"
        self.program = program
        self.environment = os.environ | {"REPWEB_DATA_DIR": str(self.data_dir), **environment}
        self.server = None

    def run(self, *arguments, check=True):
        command = [*self.program, *map(str, arguments)]
        result = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def spawn(self, *arguments):
        with self.log.open("a") as log:
            command = [*self.program, *map(str, arguments)]
            return subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )

    def up(self, *options, port=0):
        self.log.write_text("")
        self.server = self.spawn("up", "--port", port, *options)

        def address():
            assert self.server.poll() is None, self.log.read_text()
            return re.search(r"RepWeb is at (\S+)/ ", self.log.read_text())

        self.url = wait_until(address)[1]
        return self

    def setup_link(self):
        """None if there is an administrator already."""
        found = re.search(r"link: (\S+)", self.log.read_text())
        return found and found[1]

    def query(self, statement):
        address = self.environment.get("DATABASE_URL") or make_dsn(
            host=socket_folder(self.data_dir) / "postgres", user="repweb", dbname="postgres"
        )
        with closing(psycopg2.connect(address)) as database, database.cursor() as cursor:
            cursor.execute(statement)
            return cursor.fetchall()

    def stop(self):
        if self.server and self.server.poll() is None:
            self.server.send_signal(signal.SIGINT)
            self.server.wait(120)

    def processes(self):
        """Every live process of this installation, the embedded servers included."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.pid != os.getpid() and Path(process.cwd()).is_relative_to(self.folder):
                    found.append(process)
        return found

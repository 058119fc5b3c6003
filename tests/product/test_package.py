import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support.client import Administrator
from tests.support.installation import Installation

CHECKOUT = Path(__file__).resolve().parents[2]


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    target = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", target, CHECKOUT], check=True)
    paths = os.pathsep.join([str(target), sysconfig.get_path("purelib")])
    installation = Installation(tmp_path / "run", [target / "bin" / "repweb"], PYTHONPATH=paths)
    try:
        client = Administrator(installation.up("--workers", 1))
        for name in ("layout.css", "charts.js", "plotly/plotly.min.js"):
            assert client.get(f"/static/{name}").content
        client.post("/sample/load/")
        assert client.finished({"id": 1})["state"] == "done"
        assert "Norvale" in client.get("/").text
    finally:
        installation.stop()

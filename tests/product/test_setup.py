"""scripts/setup, run among stand-ins for Python that install nothing."""

import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
VERSION = (CHECKOUT / ".python-version").read_text().strip()
PYTHON = """#!/bin/sh
case "$*" in
  --version) echo "Python {version}.1" ;;
  "-m venv --clear .venv") rm -rf .venv && mkdir -p .venv/bin && cp "$0" .venv/bin/python ;;
  "-m pip install"*) echo {version} >> installs; exit "${{PIP_STATUS:-0}}" ;;
esac
"""


def add_python(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(PYTHON.format(version=version))
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path):
    """Its `python3` is too new, and its .venv is complete but too old."""
    shutil.copytree(CHECKOUT / "scripts", tmp_path / "scripts")
    for name in (".python-version", "requirements.txt"):
        shutil.copy(CHECKOUT / name, tmp_path)
    add_python(tmp_path / "bin/python3", "3.99")
    add_python(tmp_path / ".venv/bin/python", "3.11")
    shutil.copy(CHECKOUT / "requirements.txt", tmp_path / ".venv/installed-requirements.txt")
    for tool in ("bash", "cmp", "cp", "dirname", "mkdir", "rm"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    return tmp_path


def set_up(checkout, **environment):
    environment["PATH"] = str(checkout / "bin")
    script = checkout / "scripts/setup"
    return subprocess.run([script], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("place", [f"bin/python{VERSION}", "bin/python3", "my own/python"])
def test_a_venv_of_another_python_is_rebuilt_once(checkout, place):
    add_python(checkout / place, VERSION)
    for _ in range(2):
        assert set_up(checkout, PYTHON=str(checkout / "my own/python")).returncode == 0
    assert (checkout / "installs").read_text().split() == [VERSION]


def test_without_the_right_python_the_old_venv_is_kept(checkout):
    result = set_up(checkout)
    assert result.returncode == 1 and f"needs Python {VERSION}" in result.stderr
    assert (checkout / ".venv/installed-requirements.txt").exists()


def test_a_failed_install_names_the_compiler_and_is_tried_again(checkout):
    add_python(checkout / "bin/python3", VERSION)
    result = set_up(checkout, PIP_STATUS="1")
    assert result.returncode == 1 and "C++ compiler" in result.stderr
    assert set_up(checkout).returncode == 0
    assert (checkout / "installs").read_text().split() == [VERSION, VERSION]


def test_the_package_asks_for_the_same_python():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"].startswith(f">={VERSION},")

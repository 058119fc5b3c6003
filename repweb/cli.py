"""The entry point of `manage.py` and of the installed `repweb` command."""

import os
import sys

from django.core.management import execute_from_command_line


def configure_process() -> None:
    """Call before Django or NumPy starts."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "repweb.settings"
    # Work is spread over processes; threads inside each would only compete.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def main() -> None:
    configure_process()
    execute_from_command_line(sys.argv)

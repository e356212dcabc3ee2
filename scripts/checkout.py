"""Sets a checkout up for scripts/start and scripts/test, with the standard library alone."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
ASSETS = ROOT / "scripts" / "assets.py"


def set_up(extra: str) -> None:
    """Install Glossa with an extra into .venv and build its frontend, unless up to date."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Glossa needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    stamp = VENV / f"glossa-{extra}.stamp"
    wanted = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not (PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="ascii") == wanted):
        print("Installing into .venv. The first time, this takes some minutes.", file=sys.stderr)
        if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        _run(PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]")
        stamp.write_text(wanted, encoding="ascii")
    _run(PYTHON, ASSETS)


def _run(*command: "str | Path") -> None:
    if status := subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit(status)


if __name__ == "__main__":
    set_up("dev")

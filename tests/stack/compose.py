"""docker-compose.yml as Docker would be given it. Reading it needs no Docker engine."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.seaweed import find_tool

ROOT = Path(__file__).parents[2]


def configure(folder, host, *options):
    """Write the folder's .env as an administrator would."""
    command = [sys.executable, ROOT / "scripts/configure", host, "--out", folder / ".env", *options]
    return subprocess.run(command, capture_output=True, text=True)


def compose_config(folder, *options, **settings):
    """With the folder's .env and these settings, and nothing of this shell's."""
    nowhere = {"DOCKER_CONFIG": str(folder), "DOCKER_HOST": f"unix://{folder}/no-engine"}
    files = ["--file", ROOT / "docker-compose.yml", "--env-file", folder / ".env"]
    return subprocess.run(
        [find_tool("docker-compose"), *files, *options, "config", "--format", "json"],
        env={"PATH": os.defpath, "HOME": str(folder)} | nowhere | settings,
        capture_output=True,
        text=True,
    )


def services(folder, *options, **settings):
    done = compose_config(folder, *options, **settings)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.core.management import call_command
from django.db import connection

from ml.progress import Silent
from server.cli.main import glossa
from tests.server.clinic import Clinic
from tests.server.registry.conftest import shop  # noqa: F401
from workers.runner import run_here


class Site:
    """This process's installation, and a folder for its backups."""

    def __init__(self, folder, settings):
        self.folder, self.settings = folder, settings
        self.shelf = folder / "备份 #1?"
        self.shelf.mkdir()
        self.file = self.shelf / "monday.glossa"
        self._made = 0
        settings.DATA_DIR = self.new("data")
        settings.DATA_DIR.mkdir()
        settings.MEDIA_ROOT = folder / "files"

    def new(self, name):
        self._made += 1
        return self.folder / f"{name}-{self._made}"

    def run(self, *arguments, status=0, typed=None):
        arguments = [*map(str, arguments), "--json"]
        result = CliRunner().invoke(glossa, arguments, typed, catch_exceptions=False)
        assert result.exit_code == status, result.output
        self.said = result.stderr
        return json.loads(result.stdout[result.stdout.index("{") :])

    def refused(self, *arguments, typed=None):
        return self.run(*arguments, status=1, typed=typed)["error"]

    def lose_everything(self):
        """From here on, this is an empty installation on another machine."""
        call_command("flush", interactive=False, inhibit_post_migrate=True)
        self.settings.MEDIA_ROOT = self.new("files")
        self.settings.SECRET_KEY = f"the key of machine {self._made}"

    def recover(self, *options):
        self.lose_everything()
        return self.run("restore", self.file, *options)

    def stored(self):
        return contents(Path(self.settings.MEDIA_ROOT))

    def export(self, *options):
        self.run("export", "pilot", "--out", out := self.new("export"), *options)
        return contents(out)


class Elsewhere:
    """Another installation, whose commands are processes of their own."""

    def __init__(self, folder, **environment):
        self.data = folder
        own = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        self.environment = own | {"GLOSSA_DATA": str(folder)} | environment

    def run(self, *arguments, status=0, **environment):
        ended = subprocess.run(
            [sys.executable, "-m", "server.cli", *map(str, arguments), "--json"],
            env=self.environment | environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert ended.returncode == status, ended.stderr
        assert "Traceback" not in ended.stderr
        return json.loads(ended.stdout)


class During(Silent):
    """Has someone else act, on a connection of their own, as each step of some work is reported."""

    def __init__(self, acts):
        self._acts = acts

    def advance(self, done, step):
        if act := next(self._acts.get(step.template, iter(())), None):
            with ThreadPoolExecutor(1) as pool:
                pool.submit(on_own_connection, act).result(timeout=50)


def on_own_connection(act):
    try:
        return act()
    finally:
        connection.close()


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def site(transactional_db, tmp_path, settings, monkeypatch):
    def follow(job, progress):
        run_here(job.pk)
        job.refresh_from_db()

    monkeypatch.setattr("server.cli.waiting._follow", follow)
    monkeypatch.setattr("server.backups.backing_up.SECONDS_BETWEEN_SNAPSHOTS", 0)
    return Site(tmp_path, settings)


@pytest.fixture
def clinic(site):
    return Clinic()

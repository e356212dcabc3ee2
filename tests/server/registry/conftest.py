import json

import pytest
from click.testing import CliRunner

from ml.answers import Kind
from ml.recipes.table import BUILT_IN
from server.cli.main import glossa
from tests.server.registry import toys
from tests.server.registry.workshop import Workshop
from workers.runner import run_here


@pytest.fixture
def shop(db, settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path / "files"
    for kind, recipes in toys.RECIPES.items():
        located = {name: f"{toys.__name__}:{recipe}" for name, recipe in recipes.items()}
        monkeypatch.setitem(BUILT_IN, Kind(kind), located)
    return Workshop()


@pytest.fixture
def meanwhile(monkeypatch):
    """Functions to call in the middle of each training."""
    monkeypatch.setattr(toys, "meanwhile", [])
    return toys.meanwhile


@pytest.fixture
def command(shop, monkeypatch):
    """Runs `glossa`, with its job in this process. Gives the JSON, or with `text` the output."""

    def follow(job, progress):
        run_here(job.pk)
        job.refresh_from_db()

    monkeypatch.setattr("server.cli.waiting._follow", follow)

    def run(*arguments, status=0, text=False):
        arguments = [*map(str, arguments), *([] if text else ["--json"])]
        result = CliRunner().invoke(glossa, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout if text else json.loads(result.stdout)

    return run

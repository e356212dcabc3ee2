"""Settings under which the default recipes are toys, for journeys that are not about accuracy."""

import os
from pathlib import Path

from ml.answers import Kind
from ml.recipes.table import BUILT_IN
from server.config.settings import *  # noqa: F403

ENVIRONMENT = {"DJANGO_SETTINGS_MODULE": __name__, "PYTHONPATH": str(Path(__file__).parents[2])}

if os.environ["DJANGO_SETTINGS_MODULE"] == __name__:
    for kind, toy in (Kind.MASK, "Reddish"), (Kind.CHOICE, "Nearest"):
        BUILT_IN[kind] = {"toy": f"tests.server.registry.toys:{toy}"} | BUILT_IN[kind]

"""The environment of a throw-away install, from which no real one can be reached."""

import os

OF_AN_INSTALL = (
    "DATABASE_URL",
    "REDIS_URL",
    "GLOSSA_URL",
    "GLOSSA_JOB_LEASE",
    "GLOSSA_JOB_SILENCE_MINUTES",
    "GLOSSA_STORAGE_URL",
    "GLOSSA_LOG_LEVEL",
    "GLOSSA_METRICS_TOKEN",
)


def environment_of(data, database=None):
    """For another process. Without a database's URL, the install is on SQLite."""
    kept = {name: value for name, value in os.environ.items() if name not in OF_AN_INSTALL}
    return kept | {"GLOSSA_DATA": str(data)} | ({"DATABASE_URL": database} if database else {})


def enter_install(data, database=None):
    """For this process, before it starts Django."""
    environment = environment_of(data, database)
    os.environ.clear()
    os.environ.update(environment)

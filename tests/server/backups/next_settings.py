from server.config.settings import *  # noqa: F403

MIGRATION_MODULES = {"patients": "tests.server.backups.next_release"}

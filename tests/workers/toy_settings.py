"""Settings under which servers and workers know the protocol of `steered_toy`."""

import os

from ml.protocols.table import PROTOCOLS
from server.config.settings import *  # noqa: F403

STEERED = "tests.workers.steered_toy:PROTOCOL"
if os.environ["DJANGO_SETTINGS_MODULE"] == __name__:
    PROTOCOLS["toy"] = STEERED

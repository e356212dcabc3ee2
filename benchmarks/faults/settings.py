"""Glossa's settings unchanged, for processes that also know the drill's protocol."""

from ml.protocols.table import PROTOCOLS
from server.config.settings import *  # noqa: F403

PROTOCOLS["paced"] = "benchmarks.faults.protocol:PROTOCOL"

import tempfile
from pathlib import Path

import pytest

from tests.stack.cluster import missing_programs


@pytest.fixture
def programs():
    if missing := missing_programs():
        pytest.skip(f"the cluster: {', '.join(missing)} not found. .ci/run installs them.")


@pytest.fixture
def open_folder():
    """PostgreSQL runs as another user, who cannot enter pytest's own folders."""
    with tempfile.TemporaryDirectory(prefix="glossa-stack-") as folder:
        Path(folder).chmod(0o711)
        yield Path(folder)

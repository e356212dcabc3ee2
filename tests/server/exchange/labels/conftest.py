import pytest

from tests.server.exchange.bringing import run, write


@pytest.fixture
def bring(clinic, tmp_path_factory):
    def bring(files, *options, status=0):
        folder = write(tmp_path_factory.mktemp("labels"), files)
        return run("import", "labels", "pilot", folder, *options, status=status)

    return bring

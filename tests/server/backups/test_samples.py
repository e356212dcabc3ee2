"""Each release's data folder and backup, as they were written then.

These fail when a released migration or file format is changed. Add a migration instead.
"""

import json
import shutil
import subprocess
import sys

import pytest

from tests.server.backups.conftest import Elsewhere
from tests.server.backups.facts import stored
from tests.server.backups.sample import SAMPLES


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)
def sample(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "sample")


def check_whole(install, sample):
    finding = [sys.executable, "-m", "tests.server.backups.facts", sample / "token.txt"]
    facts = json.loads(subprocess.check_output(finding, env=install.environment))
    assert facts == json.loads((sample / "facts.json").read_bytes())
    assert install.run("verify")["checked"]["files"] > 3 * facts["photos"]["count"]


def test_its_data_folder_opens_whole(sample, tmp_path):
    install = Elsewhere(tmp_path / "data")
    shutil.unpack_archive(sample / "data.tar.xz", install.data, filter="data")
    check_whole(install, sample)


def test_its_backup_restores_whole_but_for_the_patient_who_was_erased_since(sample, tmp_path):
    install = Elsewhere(tmp_path / "data")
    install.run("restore", sample / "backup.glossa", "--trial")
    check_whole(install, sample)


def test_its_backup_restores_into_this_kind_of_database_too(site, sample):
    site.run("restore", sample / "backup.glossa")
    assert stored().items() <= json.loads((sample / "facts.json").read_bytes()).items()

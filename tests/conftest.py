from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of real photos and labels, which is no part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"real photos: {folder} is absent")
    return folder

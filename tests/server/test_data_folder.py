import os
import subprocess
import sys


def test_a_data_folder_that_cannot_be_made_is_refused_in_a_sentence(tmp_path):
    (tmp_path / "file").touch()
    ended = subprocess.run(
        [sys.executable, "-m", "server.cli", "study", "list"],
        env=os.environ | {"GLOSSA_DATA": str(tmp_path / "file")},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert ended.returncode == 1
    assert "Set GLOSSA_DATA" in ended.stderr
    assert "Traceback" not in ended.stderr

import json
import os
import subprocess
import sys


def test_an_error_that_a_training_process_cannot_record_is_logged_without_its_text(tmp_path):
    # A database without tables takes no record of anything.
    environment = os.environ | {"GLOSSA_DATA": str(tmp_path), "DATABASE_URL": ""}
    command = [sys.executable, "-m", "workers.child", "1", "1", "cpu"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as child:
        log = child.stderr.read()
        assert child.wait() == 1
    assert "no such table" not in log
    last = [json.loads(line) for line in log.splitlines()][-1]
    assert last["errors"][0]["type"] == "django.db.utils.OperationalError"

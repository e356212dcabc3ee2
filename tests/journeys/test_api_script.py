import os
import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

from ml.imaging.synthetic import draw_tongue

SCRIPT = Path(__file__).parents[2] / "docs" / "examples" / "whole_loop.py"


def test_the_documented_script_drives_the_whole_loop(server, tmp_path):
    photos, masks = tmp_path / "photos", tmp_path / "masks"
    photos.mkdir()
    masks.mkdir()
    # Two blocks of splits are labeled, which holds eight test patients.
    for seed in range(46):
        tongue = draw_tongue(seed, 160, 120)
        Image.fromarray(tongue.pixels).save(photos / f"{seed:02}.png")
        if seed < 40:
            Image.fromarray(tongue.mask).save(masks / f"{seed:02}.png")
    server.run("study", "create", "pilot", "--template", "tongue")
    server.run("user", "add", "ada", "--study", "pilot", "--role", "lead", "--role", "annotator")
    token = server.run("user", "token", "ada")["token"]

    done = subprocess.run(
        [sys.executable, SCRIPT, server.url, "pilot", photos, masks],
        env=os.environ | {"GLOSSA_TOKEN": token, "NO_PROXY": "127.0.0.1"},
        capture_output=True,
        encoding="utf-8",
    )

    assert done.returncode == 0, done.stderr
    assert float(re.search(r"Test Dice (\S+) .*, 8 patients", done.stdout)[1]) > 0.9
    assert "Labels: 40 before, 41 now" in done.stdout

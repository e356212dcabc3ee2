"""Small files to import, and the command line to import them with."""

import json

import numpy as np
from click.testing import CliRunner

from ml.imaging.encode import encode_png
from server.cli.main import glossa
from tests.server.clinic import HEIGHT, WIDTH

CONSENT = ("--consent", "label,train,share", "--consent-ref", "form 1")


def photo(seed):
    # A stream of its own, so that it never equals a photo that a `Clinic` makes.
    rng = np.random.default_rng([seed, 1])
    return encode_png(rng.integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8))


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def run(*arguments, status=0):
    result = CliRunner().invoke(glossa, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if result.stdout else None


def refusals(report):
    return [result["message"] for result in report["results"] if result["verdict"] == "refused"]

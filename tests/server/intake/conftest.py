import numpy as np
import pytest

from ml.imaging.encode import encode_jpeg
from ml.imaging.synthetic import draw_tongue
from server.patients.models import Patient
from server.patients.patients import enroll
from tests.server.exchange.bringing import CONSENT, run, write


@pytest.fixture
def shoot(clinic, tmp_path_factory):
    """Imports drawn tongue `seed` for a patient. Another `quality` makes a near-duplicate."""

    def shoot(code, seed, split=None, quality=95, light=1.0):
        if split:
            Patient.objects.filter(pk=enroll(clinic.study, code, None).pk).update(split=split)
        pixels = (draw_tongue(seed, 128, 96).pixels * light).astype(np.uint8)
        files = {f"{code}/{seed}.jpg": encode_jpeg(pixels, quality=quality)}
        folder = write(tmp_path_factory.mktemp("photos"), files)
        run("import", "photos", "pilot", folder, "--by-folder", *CONSENT)
        return clinic.study.photos.latest("pk")

    return shoot

import io

import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import Image

from ml.imaging.encode import encode_jpeg
from server.config.storage import store
from server.exchange import batch_tables, photo_import
from server.exchange.importer import Importer
from server.exchange.mapping import Choices
from server.exchange.photo_import import import_photos
from server.exchange.photo_plan import Origin
from server.exchange.sources import source_of_stream
from server.jobs.models import PendingFile
from server.photos.pictures import prepare


def source(name, content):
    return source_of_stream(name, len(content), io.BytesIO(content))


def noise(seed):
    return np.random.default_rng(seed).integers(0, 255, (48, 64, 3), np.uint8)


def photos(count):
    return [source(f"{number}.jpg", encode_jpeg(noise(number))) for number in range(count)]


def test_a_batchs_table_is_read_again_only_when_it_or_the_study_differs(clinic, monkeypatch):
    monkeypatch.setattr(batch_tables, "_kept", {})

    def read(text):
        return batch_tables.batch_table(clinic.study, source("a.csv", text), Choices())

    first = read(b"patient,age\nP1,54")
    assert read(b"patient,age\nP1,54") is first
    assert read(b"patient,age\nP1,55").facts("P1").attributes == {"age": 55}
    clinic.study.attributes.update(type="text")
    assert read(b"patient,age\nP1,54").facts("P1").attributes == {"age": "54"}


def test_an_import_that_is_interrupted_leaves_only_the_files_of_its_photos(
    clinic, monkeypatch, settings, tmp_path
):
    settings.MEDIA_ROOT = tmp_path

    def admit_one(photo, by, admit=photo_import.admit):
        if clinic.study.photos.exists():
            raise KeyboardInterrupt
        admit(photo, by)

    monkeypatch.setattr(photo_import, "admit", admit_one)
    with pytest.raises(KeyboardInterrupt):
        import_photos(Importer(clinic.study), photos(6), Origin())
    kept = clinic.study.photos.get()
    assert {file.name.partition(".")[0] for file in store.starting_with("studies/")} == {
        kept.file("").removesuffix(".")
    }
    assert default_storage.exists(kept.file("screen.jpg"))


def test_a_file_that_is_no_photo_leaves_nothing_to_sweep(clinic):
    import_photos(Importer(clinic.study), [source("a.jpg", b"no photo"), *photos(1)], Origin())
    assert (clinic.study.photos.count(), PendingFile.objects.count()) == (1, 0)


def test_a_comment_or_description_in_a_file_is_in_none_of_its_pictures():
    file, exif = io.BytesIO(), Image.Exif()
    exif[315] = "Zhang San"
    Image.fromarray(noise(0)).save(file, "JPEG", comment="Zhang San", xmp=b"Zhang San", exif=exif)
    files = prepare(file.getvalue()).files
    assert [name for name, content in files.items() if b"Zhang San" in content] == ["original"]

import zipfile

import pytest

from ml.messages import Refusal
from server.exchange import sources
from server.exchange.sources import sources_under, unpacked


def contents(path):
    with unpacked(sources_under(path)) as files:
        return {file.name: file.read() for file in files}


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mac-with-extras.zip", ["photos/P1/IMG_0001.jpg", "photos/P2/IMG_0001.jpg"]),
        ("windows-gbk-names.zip", ["舌象照片/第一批患者甲.jpg", "舌象照片/第一批患者乙.jpg"]),
    ],
)
def test_a_zip_gives_readable_names_and_no_system_files(shared, name, expected):
    assert list(contents(shared / "intake" / name)) == expected


def test_a_folder_gives_paths_below_it_and_opens_the_zips_in_it(tmp_path):
    (tmp_path / "ward").mkdir()
    (tmp_path / "ward/a.jpg").write_bytes(b"a")
    (tmp_path / "ward/Thumbs.db").write_bytes(b"x")
    zipped(tmp_path / "ward/more.zip", {"舌.jpg": b"b"})
    assert contents(tmp_path) == {"ward/a.jpg": b"a", "ward/舌.jpg": b"b"}


def test_a_path_that_leads_out_of_its_zip_and_a_zip_inside_it_are_refused_alone(tmp_path):
    archive = zipped(tmp_path / "a.zip", {"../../a.jpg": b"a", "/root\\b.jpg": b"b", "c.zip": b"c"})
    with unpacked(sources_under(archive)) as (outside, good, inner):
        assert (good.name, good.read()) == ("root/b.jpg", b"b")
        assert "leads out of its zip" in str(outside.refusal)
        assert "zip inside a zip" in str(inner.refusal)


def test_a_western_name_in_a_zip_is_not_taken_for_chinese(tmp_path):
    archive = zipped(tmp_path / "a.zip", {"M_ller.jpg": b"a"})
    archive.write_bytes(archive.read_bytes().replace(b"M_ller", "Müller".encode("cp437")))
    assert list(contents(archive)) == ["Müller.jpg"]


def test_a_vast_zip_is_refused_before_its_list_of_files_is_read(tmp_path, monkeypatch):
    archive = zipped(tmp_path / "a.zip", {"a": b"a", "b": b"b", "c": b"c"})
    monkeypatch.setattr(sources, "MAX_ZIP_FILES", 1)
    monkeypatch.delattr(zipfile.ZipFile, "_RealGetContents")
    with pytest.raises(Refusal, match="more than 1 files"):
        contents(archive)


def test_a_broken_zip_is_one_refused_file_among_the_others(tmp_path):
    (tmp_path / "a.zip").write_bytes(b"PK cut short")
    (tmp_path / "b.jpg").write_bytes(b"b")
    with unpacked(sources_under(tmp_path)) as (broken, good):
        assert good.read() == b"b"
        with pytest.raises(Refusal, match="zip is damaged"):
            broken.read()


@pytest.mark.parametrize("limit", ["MAX_ZIP_FILES", "MAX_ZIP_BYTES", "MAX_ZIP_RATIO"])
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(sources, limit, 1)
    with pytest.raises(Refusal, match="Unpack it"):
        contents(zipped(tmp_path / "a.zip", {"a": bytes(5000), "b": b"b"}))


def test_a_zip_whose_method_has_no_memory_bound_is_refused(tmp_path):
    with pytest.raises(Refusal, match="unusual method"):
        contents(zipped(tmp_path / "a.zip", {"a": b"a"}, zipfile.ZIP_BZIP2))


def test_a_linked_folder_is_followed_once_and_a_broken_link_is_refused(tmp_path):
    root, elsewhere = tmp_path / "root", tmp_path / "elsewhere"
    root.mkdir()
    elsewhere.mkdir()
    (elsewhere / "a.jpg").write_bytes(b"a")
    for name, target in {"P1": elsewhere, "P2": tmp_path / "gone", "up": tmp_path}.items():
        (root / name).symlink_to(target)
    linked, broken = sources_under(root)
    assert (linked.name, linked.read()) == ("P1/a.jpg", b"a")
    assert broken.name == "P2"
    assert "leads to nothing" in str(broken.refusal)

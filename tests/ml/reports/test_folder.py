import json

from ml.reports.folder import LISTING, write_report


def test_an_earlier_reports_files_go_and_peoples_own_stay(tmp_path):
    write_report(tmp_path, [("report.html", b"first"), ("tables/old.csv", b"")])
    (tmp_path / "tables" / "mine.csv").touch()
    write_report(tmp_path, [("report.html", b"second"), ("tables/new.csv", b"")])
    assert sorted(path.name for path in (tmp_path / "tables").iterdir()) == ["mine.csv", "new.csv"]
    assert (tmp_path / "report.html").read_bytes() == b"second"


def test_nothing_outside_the_folder_is_deleted(tmp_path):
    (kept := tmp_path / "kept.txt").touch()
    (out := tmp_path / "out").mkdir()
    (out / LISTING).write_text(json.dumps(["../kept.txt", str(kept)]))
    write_report(out, [])
    assert kept.exists()

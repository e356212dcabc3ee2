import csv
import json

import pytest
from click.testing import CliRunner

from server.cli.main import glossa
from server.patients.models import Purpose

pytestmark = pytest.mark.django_db


def run(*arguments):
    return CliRunner().invoke(glossa, ["agreement", *map(str, arguments)], catch_exceptions=False)


def figures(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def table(tmp_path):
    def write(rows, header="item,reader,answer"):
        path = tmp_path / "table.csv"
        path.write_text("\n".join([header, *rows.split()]), encoding="utf-8")
        return path

    return write


def test_fleiss_diagnoses_give_the_published_values(shared):
    found = figures("--table", shared / "raters" / "diagnoses.csv")
    published = {"fleiss_kappa": 0.4302, "krippendorff_alpha": 0.4334, "gwet_ac1": 0.4479}
    for name, value in published.items():
        assert found[name]["low"] < round(found[name]["value"], 4) == value < found[name]["high"]


def test_out_holds_dawid_skenes_answers(shared, tmp_path):
    out, raters = tmp_path / "new" / "answers.csv", shared / "raters"
    figures("--table", raters / "rte.csv", "--method", "dawid-skene", "--out", out)
    truth = {row["item"]: row["answer"] for row in rows_of(raters / "rte-truth.csv")}
    assert sum(row["answer"] == truth[row["item"]] for row in rows_of(out)) / 800 >= 0.922


def test_majority_gives_its_share_of_the_votes_and_counts_ties(table, tmp_path):
    path, out = table("1,x,a 1,y,b 1,z,b 2,x,a 2,y,b"), tmp_path / "answers.csv"
    assert figures("--table", path, "--out", out)["ties"] == 1
    assert rows_of(out) == [
        {"item": "1", "answer": "b", "confidence": "0.6667"},
        {"item": "2", "answer": "a", "confidence": "0.5"},
    ]


def test_empty_answers_are_missing_and_capitals_do_not_matter(table):
    found = figures("--table", table("1,x,Red 1,y,red 1,z, 2,X,pale 2,y,PALE 2,z,N/A"))
    assert (found["percent_agreement"]["value"], found["readers"]) == (1, 2)
    assert list(found["options"]) == ["Red", "pale"]


def test_other_ways_of_typing_an_answer_are_that_answer_but_a_sign_matters(table):
    found = figures("--table", table("1,x,red １,y,Ｒed. 2,x,1 2,y,1.0 3,x,1 3,y,-1"))
    assert (found["items"], list(found["options"])) == (3, ["-1", "1", "red"])


def test_an_order_adds_weighted_kappa_and_a_patient_column_sets_the_sample_size(table):
    rows = "1,x,low,p 1,y,mid,p 2,x,high,p 2,y,high,p 3,x,low,q 3,y,low,q"
    path = table(rows, "item,reader,answer,patient")
    kappa = figures("--table", path, "--order", "low,mid,high")["linear_kappa"]
    assert (kappa["value"], kappa["n"]) == (pytest.approx((5 / 6 - 1 / 2) / (1 - 1 / 2)), 2)


def test_an_undefined_kappa_is_explained(table):
    result = run("--table", table("1,x,a 1,y,a 2,x,a 2,y,a"))
    assert result.exit_code == 0
    assert "All answers are the same" in result.stdout
    assert "not a medical device" in result.stdout


def test_bad_tables_are_refused_with_the_cause(table, tmp_path):
    for arguments, cause in (
        (lambda: [tmp_path / "absent.csv"], "absent.csv"),
        (lambda: [table("1,x,a 2,,a")], "table.csv, row 3, column reader"),
        (lambda: [table("1,x,")], "answer column is empty"),
        (lambda: [table("1,x,c"), "--order", "a,b"], '"c" is not among the options'),
    ):
        result = run("--table", *arguments())
        assert (result.exit_code, cause in result.stderr) == (1, True), result.output


def test_wrong_usage_exits_with_2_and_overwrites_nothing(table):
    path = table("1,x,a")
    for arguments in (
        [],
        ["pilot"],
        ["pilot", "q", "--table", path],
        ["--table", path, "--out", path],
    ):
        assert run(*arguments).exit_code == 2
    assert path.read_text(encoding="utf-8").endswith("1,x,a")


def test_a_studys_answers_leave_only_with_consent_to_share(make_panel, tmp_path):
    panel, out = make_panel(3), tmp_path / "answers.csv"
    panel.imports(ann="abc", bo="ab.")
    panel.withdraw(1, Purpose.SHARE)
    found = figures("pilot", "q", "--out", out)
    assert (found["items"], found["fleiss_kappa"]["value"], found["without_consent"]) == (2, 1, 1)
    assert [(row["item"], row["answer"]) for row in rows_of(out)] == [("0", "a"), ("2", "c")]
    response = panel.get("agreement/answers")
    assert (response.content, response["Glossa-Left-Out"]) == (out.read_bytes(), "1")

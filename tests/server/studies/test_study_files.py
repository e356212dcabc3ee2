import pytest

from ml.messages import Refusal
from server.studies.files import TEMPLATES, read_study_file, read_template
from server.studies.models import Study
from server.studies.studies import create_study

COLOR = '[questions.color]\nkind = "choice"\noptions = ["pale", "red"]\n'
TYPED = COLOR + 'zh = "“舌色”，整体\u3000#1"  # The lead\'s words\n'


def create(text, encoding="utf-8"):
    return create_study("pilot", read_study_file("mine.toml", text.encode(encoding)), None)


@pytest.mark.parametrize("name", TEMPLATES)
def test_each_template_makes_a_study_named_in_both_languages(db, name):
    study = create_study(name, read_template(name), None)
    named = [*study.questions.all(), *study.attributes.all()]
    named += [option for thing in named for option in thing.options]
    assert all(thing.en.isascii() and not thing.zh.isascii() for thing in named)


def test_the_tonguexpert_file_gives_its_rules(db, shared):
    study = create((shared / "tonguexpert" / "study.toml").read_text(encoding="utf-8"))
    grade = study.questions.get(key="fissure_grade")
    assert (grade.needed, grade.seats, grade.within.key) == (3, 3, "tongue_mask")


def test_a_file_from_notepad_is_read(db):
    study = create(COLOR.replace("\n", "\r\n").replace('"pale"', '"淡白"'), "utf-8-sig")
    assert [option.key for option in study.questions.get().options] == ["淡白", "red"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TYPED.replace("\n", "\r"), "utf-8"),
        (TYPED.replace(" = ", "\u00a0=\u3000"), "utf-8"),
        (TYPED.replace('"pale", "red"', "“pale”，“red”").replace("s =", "s＝"), "utf-8"),
        (f"```toml\n{TYPED}```\n", "utf-8"),
        (TYPED, "utf-16"),
        (TYPED, "gbk"),
    ],
)
def test_a_file_is_read_however_it_was_typed_and_its_own_words_stay(db, text, encoding):
    question = create(text, encoding).questions.get()
    assert [option.key for option in question.options] == ["pale", "red"]
    assert question.zh == "“舌色”，整体\u3000#1"


def test_a_question_may_name_a_mask_that_stands_below_it(db):
    study = create(COLOR + 'within = "tongue"\n[questions.tongue]\nkind = "mask"')
    assert study.questions.get(key="color").within.key == "tongue"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "questions: This field is required"),
        (COLOR + "rule = 2 of 3", "line 4"),
        (COLOR + 'rule = "4 of 3"', 'questions.color.rule: "4 of 3" is no rule'),
        (COLOR + 'rules = "2 of 3"', "questions.color.rules: Unknown setting"),
        (COLOR + "min_dice = 90", "questions.color.min_dice"),
        (COLOR + "min_dice = nan", "questions.color.min_dice"),
        (COLOR + 'within = "tongue"', 'color.within: "tongue" is not another mask question'),
        (COLOR + "hide_outside = true", "questions.color.hide_outside"),
        (COLOR + '[attributes.color]\ntype = "text"', '"color" names a question'),
        (COLOR.replace("choice", "polygon"), "questions.color.kind"),
        (COLOR.replace("pale", "Red"), '"red" is an option already'),
        (COLOR.replace('"pale", ', ""), "at least two options"),
        (COLOR.replace("color", '"../x"'), "may hold only letters"),
        (COLOR.replace("color", "photo"), "a column of Glossa's own"),
        (
            '[questions]\na = {kind = "mask", within = "b"}\nb = {kind = "mask", within = "a"}',
            "lies within b itself",
        ),
    ],
)
def test_a_broken_file_is_refused_with_its_name_field_and_cause(db, text, cause):
    with pytest.raises(Refusal, match=r"^mine\.toml") as refusal:
        create(text)
    assert cause in str(refusal.value)
    assert not Study.objects.exists()

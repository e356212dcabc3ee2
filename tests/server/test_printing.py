from click.testing import CliRunner

from server.cli.main import glossa


def test_a_name_that_the_terminal_cannot_show_is_escaped(clinic):
    clinic.study.title = "舌象"
    clinic.study.save()
    result = CliRunner(charset="cp1252").invoke(glossa, ["study", "list"], catch_exceptions=False)
    assert "\\u820c\\u8c61" in result.stdout

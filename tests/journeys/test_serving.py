import re
import signal
import subprocess
import sys

import httpx
import pytest

from tests.processes import eventually, has_ended


def children(server, word):
    living = [child for child in server.process.children() if not has_ended(child)]
    return {child for child in living if word in child.cmdline()}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_server(server, stop):
    assert httpx.get(f"{server.url}/healthz").status_code == 200
    family = server.process.children(recursive=True)
    server.process.send_signal(stop)
    assert server.process.wait() == (-signal.SIGKILL if stop == signal.SIGKILL else 0)
    eventually(lambda: all(map(has_ended, family)))
    assert "Traceback" not in server.output


@pytest.mark.parametrize("word", ["train", "server.cli.web"])
def test_a_part_that_dies_leaves_no_orphan_and_is_started_again(server, word):
    [first] = children(server, word)
    family = first.children(recursive=True)
    first.kill()
    eventually(lambda: all(map(has_ended, family)))
    eventually(lambda: children(server, word) - {first})


def test_as_many_processes_answer_as_were_asked_for(glossa):
    glossa.serve("--no-workers", "--processes", 3)

    def listening():
        family = glossa.process.children(recursive=True)
        return [
            one for one in family if any(each.status == "LISTEN" for each in one.net_connections())
        ]

    eventually(lambda: len(listening()) == 3)
    script = re.search(r'src="(.*?\.js)"', httpx.get(glossa.url).text)[1]
    sent = httpx.get(glossa.url + script, headers={"Accept-Encoding": "gzip"})
    assert sent.headers["Content-Encoding"] == "gzip"


def test_a_second_server_on_the_same_port_is_refused(server):
    refusal = server.run("serve", "--port", server.port, status=1)
    assert f"Port {server.port} is in use" in refusal["error"]


def test_the_printed_link_opens_the_page_for_the_first_account(server, page):
    page.goto(server.first_account_url)
    page.locator("input[type=password]").first.wait_for()


def test_first_commands_at_once_set_up_one_private_data_folder(glossa):
    glossa.data.mkdir(mode=0o755)
    command = glossa.command("jobs", "cancel", 1)
    options = {"env": glossa.environment, "stderr": subprocess.PIPE, "text": True}
    for process in [subprocess.Popen(command, **options) for _ in range(3)]:
        assert process.communicate()[1].startswith("There is no job 1.")
    assert glossa.data.stat().st_mode & 0o777 == 0o700


def test_a_folder_that_all_users_share_is_refused_and_keeps_its_rights(glossa):
    glossa.data.mkdir()
    glossa.data.chmod(0o1777)
    assert "a folder of its own" in glossa.run("jobs", "cancel", 1, status=1)["error"]
    assert glossa.data.stat().st_mode & 0o7777 == 0o1777


def test_help_imports_neither_django_nor_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "server.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "retrain" in done.stdout
    assert imported & {"click", "django", "numpy"} == {"click"}


def test_a_server_that_cannot_start_says_so_and_ends(glossa, tmp_path):
    broken = "from server.config.settings import *\nROOT_URLCONF = 'no.such.routes'"
    (tmp_path / "broken.py").write_text(broken)
    glossa.environment |= {"DJANGO_SETTINGS_MODULE": "broken", "PYTHONPATH": str(tmp_path)}
    refusal = glossa.run("serve", "--port", glossa.port, status=1)
    assert "web process could not start" in refusal["error"]


def test_a_wrong_setting_is_explained_once_and_starts_no_server(glossa):
    environment = glossa.environment | {"GLOSSA_JOB_LEASE": "soon"}
    command = glossa.command("serve", "--port", glossa.port)
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr == "Error: GLOSSA_JOB_LEASE must be a number above 0, such as 30.\n"

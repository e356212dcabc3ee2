import re

import pytest

from tests.stack.compose import ROOT, compose_config, configure, services

pytestmark = pytest.mark.usefixtures("programs")


@pytest.fixture
def folder(tmp_path):
    configure(tmp_path, "glossa.example.org").check_returncode()
    return tmp_path


def published(found):
    return {
        (name, port.get("host_ip"), port["published"])
        for name, service in found.items()
        for port in service.get("ports", [])
    }


def test_only_the_proxy_has_an_open_port_and_nothing_runs_as_root(folder):
    found = services(folder, "--profile", "gpu")
    assert published(found) == {("proxy", None, "443")}
    assert found["web-1"]["environment"]["GLOSSA_URL"] == "https://glossa.example.org"
    assert {service["user"] for service in found.values()} == {"10001:10001", "postgres", "redis"}
    assert [name for name, service in found.items() if "healthcheck" not in service] == ["migrate"]


def test_the_gpu_worker_comes_with_its_profile_alone(folder):
    found = services(folder, "--profile", "gpu")
    assert found.keys() - services(folder).keys() == {"train-gpu"}
    (device,) = found["train-gpu"]["deploy"]["resources"]["reservations"]["devices"]
    assert device["capabilities"] == ["gpu"]


def test_workers_have_folders_of_their_own_and_wait_for_the_migration(folder):
    found = services(folder, "--profile", "gpu")
    written = [
        volume["source"]
        for service in found.values()
        for volume in service.get("volumes", [])
        if not volume.get("read_only")
    ]
    for name in ("quick", "train-1", "train-2", "train-gpu"):
        own = [each["source"] for each in found[name]["volumes"] if not each.get("read_only")]
        assert own == ([name, "backups"] if name == "quick" else [name])
        assert written.count(name) == 1
        assert found[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"


def test_each_image_that_is_built_is_a_stage_of_the_dockerfile(folder):
    stages = re.findall(r"^FROM \S+ AS (\w+)", (ROOT / "Dockerfile").read_text(), re.M)
    built = {each["build"]["target"] for each in services(folder).values() if "build" in each}
    assert built == set(stages) - {"build"}


def test_remote_workers_get_ports_on_the_private_address_alone(folder):
    more = ("--file", ROOT / "deploy/remote-workers.yml")
    assert compose_config(folder, *more).returncode != 0
    opened = published(services(folder, *more, GLOSSA_PRIVATE_ADDRESS="10.8.0.1"))
    assert {address for name, address, _ in opened if name != "proxy"} == {"10.8.0.1"}


@pytest.mark.parametrize(
    "secret", ["GLOSSA_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD", "S3_SECRET"]
)
def test_no_password_has_a_default(folder, secret):
    refused = compose_config(folder, **{secret: ""})
    assert refused.returncode != 0
    assert secret in refused.stderr


def test_passwords_are_private_and_never_written_over(folder):
    before = (folder / ".env").read_text()
    assert configure(folder, "glossa.example.org").returncode == 1
    assert (folder / ".env").read_text() == before
    assert (folder / ".env").stat().st_mode & 0o777 == 0o600


def test_the_manual_lists_every_setting():
    sources = [path for part in ("ml", "server", "workers") for path in (ROOT / part).rglob("*.py")]
    files = [*sources, ROOT / "docker-compose.yml", *(ROOT / "deploy").glob("*.yml")]
    used = {name for path in files for name in re.findall(r"GLOSSA_\w+", path.read_text("utf-8"))}
    manual = (ROOT / "docs/operations.md").read_text("utf-8").partition("## Settings")[2]
    assert used - set(re.findall(r"`(\w+)`", manual)) == set()

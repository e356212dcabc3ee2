"""A real `glossa serve` on an empty data folder, and a real browser that tolerates no errors."""

import json
import re
import shutil
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.installs import environment_of
from tests.processes import eventually, free_port

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 30_000


class Glossa:
    """An install of its own, driven through the command line as its owner would.

    Given an `empty_database`, it starts from a copy of that, unless a test makes the folder itself.
    """

    empty_database = None

    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "data"
        self.environment = environment_of(self.data)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def run(self, *arguments, stdin="", status=0):
        """Run a command with --json, check its exit status, and return what it printed."""
        done = subprocess.run(
            self.command(*arguments, "--json"),
            env=self.environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stderr
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def command(self, *arguments):
        if self.empty_database and not self.data.exists():
            self.data.mkdir()
            shutil.copy(self.empty_database, self.data)
        return [sys.executable, "-m", "server.cli", *map(str, arguments)]

    def serve(self, *options):
        with (self.folder / "serve.log").open("wb") as log:
            self.process = psutil.Popen(
                self.command("serve", "--port", self.port, *options),
                env=self.environment,
                stdout=log,
                stderr=log,
            )
        eventually(lambda: "Press Ctrl-C" in self.output or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.output
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait()

    @property
    def output(self):
        """All that the server and its workers have printed."""
        return (self.folder / "serve.log").read_text(encoding="utf-8", errors="replace")

    @property
    def first_account_url(self):
        return re.search(r"first account at (\S+)", self.output)[1]


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Making the tables takes seconds, so it is done once."""
    install = Glossa(tmp_path_factory.mktemp("empty"))
    install.run("migrate")
    # A command leaves no write-ahead log behind, so the one file holds everything.
    [database] = install.data.glob("glossa.sqlite3*")
    return database


@pytest.fixture
def glossa(tmp_path, empty_database):
    """An empty install with no server running."""
    install = Glossa(tmp_path)
    install.empty_database = empty_database
    yield install
    install.stop()
    if install.process:
        print(install.output)


@pytest.fixture
def server(glossa):
    """That install, served with both workers."""
    return glossa.serve()


@pytest.fixture
def browser():
    # Not shared between tests: Django refuses queries in a thread where Playwright's loop runs.
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("browser tests: chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


@pytest.fixture
def new_page(browser, glossa):
    """Opens a page with cookies of its own, one per person. Options go to `new_context`."""
    faults = []

    def on_console(message):
        # The browser logs each refused or cut-off request, which a page may well expect.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(f"console: {message.text}")

    def on_request(request):
        if not request.url.startswith((f"{glossa.url}/", "blob:", "data:")):
            faults.append(f"another origin: {request.url}")

    def on_response(response):
        is_api = response.url.startswith(f"{glossa.url}/api/")
        if response.status >= (500 if is_api else 400):
            faults.append(f"{response.status}: {response.url}")

    def open_page(**options):
        defaults = {"viewport": {"width": 1280, "height": 800}, "locale": "en-US"}
        context = browser.new_context(base_url=glossa.url, **(defaults | options))
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", on_console)
        context.on("weberror", lambda error: faults.append(f"exception: {error.error}"))
        context.on("request", on_request)
        context.on("response", on_response)
        return context.new_page()

    yield open_page
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()

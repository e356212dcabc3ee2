"""What the benchmark asks of a product, whichever it is."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from playwright.sync_api import Locator, Page

from benchmarks.peer.client import Client
from benchmarks.peer.processes import Tree
from benchmarks.peer.samples import Study
from benchmarks.scale.photos import Opinion

WEB_PROCESSES = 2
LEAD = "lead"
READERS = [f"physician-{number}" for number in range(1, 9)]
PAGE_SIZE = 30


class Screen(Protocol):
    """A reading screen in a browser."""

    stage: Locator
    """The photo is in its middle."""
    submit: Locator

    def sign_in(self, name: str) -> None: ...

    def open(self, study: Study) -> None: ...

    def get_ready(self) -> None:
        """What a reader does once, when the first photo is there."""

    def choose(self) -> None: ...

    def take_brush(self) -> None: ...

    def take_box(self) -> None: ...


class Product(Protocol):
    name: str
    port: int
    sign_in_paths: Sequence[str]
    """What a browser needs from the web processes, files aside, to show the sign-in page."""

    def installed(self) -> AbstractContextManager[None]:
        """With both studies, `LEAD` and `READERS`."""

    def serving(self) -> AbstractContextManager[Tree]:
        """Starts the web server, and does not wait for it."""

    def client(self, name: str) -> Client: ...

    def encode(self, opinion: Opinion) -> bytes:
        """The body of a submit."""

    def start_reading(self, client: Client) -> Callable[[bytes], None]:
        """Take a photo of the small study. Each call then submits, and takes the next."""

    def list_page(self, client: Client, page: int) -> int:
        """Fetch a page of the small study's photos, and count its rows."""

    def export_path(self) -> str: ...

    def count_exported(self, content: bytes) -> int:
        """Readings that have their mask, their box and their choice."""

    def count_stored(self, study: Study) -> int:
        """The same, in the database."""

    def count_finished(self) -> int:
        """Photos of the small study that need no more readers."""

    def screen(self, page: Page) -> Screen: ...

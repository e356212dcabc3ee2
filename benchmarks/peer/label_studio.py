"""Label Studio, from a virtual environment of its own."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import msgspec
import numpy as np
import psycopg
from playwright.sync_api import Page

from benchmarks.peer.client import Client, expect
from benchmarks.peer.processes import Cluster, Tree, running
from benchmarks.peer.product import LEAD, PAGE_SIZE, READERS, WEB_PROCESSES
from benchmarks.peer.samples import Samples, Study
from benchmarks.scale.photos import OPTIONS, Opinion, Specimen
from benchmarks.scale.photos import READERS as SEATS
from ml.answers import Mask
from tests.processes import free_port

NO_OUTSIDE_CALLS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
QUESTIONS = f"""
<View>
  <Image name="image" value="$image" zoom="true"/>
  <Choices name="body" toName="image" required="true" showInline="true">
    {"".join(f'<Choice value="{option}"/>' for option in OPTIONS)}
  </Choices>
  <BrushLabels name="tongue" toName="image"><Label value="tongue"/></BrushLabels>
  <RectangleLabels name="fissure" toName="image"><Label value="fissure"/></RectangleLabels>
</View>
"""
PASSWORD = "quiet river at dawn"
KINDS = ["brushlabels", "choices", "rectanglelabels"]
_SEEDED, _IN_USE = "label_studio_seeded", "label_studio"
_TASKS_PER_IMPORT = 250
_LENGTH_BITS = (3, 4, 8, 16)


class Seed(msgspec.Struct):
    """What a later run must know to use the seeded database again."""

    fingerprint: str
    tokens: dict[str, str] = {}
    projects: dict[str, int] = {}


class Region(msgspec.Struct):
    type: str


class Annotation(msgspec.Struct):
    result: list[Region]


class Task(msgspec.Struct):
    annotations: list[Annotation]


class LabelStudio:
    name = "Label Studio"
    sign_in_paths = ("/user/login/",)

    def __init__(self, venv: Path, folder: Path, cluster: Cluster, samples: Samples) -> None:
        self.port = free_port()
        self._programs, self._folder = venv.resolve() / "bin", folder
        self._cluster, self._samples = cluster, samples
        self._seed = Seed(samples.fingerprint)
        (self._package,) = venv.resolve().glob("lib/*/site-packages/label_studio")
        self._environment = NO_OUTSIDE_CALLS | {
            "PATH": os.defpath,
            "HOME": str(folder),
            "DJANGO_DB": "default",
            "POSTGRE_HOST": "127.0.0.1",
            "POSTGRE_PORT": str(cluster.port),
            "POSTGRE_NAME": _IN_USE,
            "POSTGRE_USER": "glossa",
            "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
            "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
            "DEBUG": "false",
            "LOG_LEVEL": "WARNING",
            "DJANGO_SETTINGS_MODULE": "core.settings.label_studio",
            "PYTHONPATH": str(self._package),
        }

    @contextmanager
    def installed(self) -> Iterator[None]:
        record = self._folder / "seed.json"
        kept = msgspec.json.decode(record.read_bytes(), type=Seed) if record.exists() else None
        if kept and kept.fingerprint == self._seed.fingerprint:
            self._seed = kept
            self._cluster.create(_IN_USE, template=_SEEDED)
        else:
            self._install()
            self._cluster.create(_SEEDED, template=_IN_USE)
            record.write_bytes(msgspec.json.encode(self._seed))
        try:
            yield
        finally:
            self._cluster.drop(_IN_USE)
            shutil.rmtree(self._folder / "export", ignore_errors=True)

    def serving(self) -> AbstractContextManager[Tree]:
        options = "--bind", f"127.0.0.1:{self.port}", "--workers", WEB_PROCESSES, "--timeout", 600
        return self._running("gunicorn", "core.wsgi:application", *options)

    def client(self, name: str) -> Client:
        return Client(self.port, {"Authorization": f"Token {self._seed.tokens[name]}"})

    def encode(self, opinion: Opinion) -> bytes:
        return msgspec.json.encode(_annotation(opinion))

    def start_reading(self, client: Client) -> Callable[[bytes], None]:
        next_path = f"/api/projects/{self._small}/next/"
        task = client.json(next_path)

        def read(body: bytes) -> None:
            nonlocal task
            client.open(f"/api/tasks/{task['id']}/annotations/", body).read()
            task = client.json(next_path)

        return read

    def list_page(self, client: Client, page: int) -> int:
        path = f"/api/tasks/?project={self._small}&page={page}&page_size={PAGE_SIZE}"
        return len(client.json(path)["tasks"])

    def export_path(self) -> str:
        return f"/api/projects/{self._small}/export?exportType=JSON&download_resources=false"

    def count_exported(self, content: bytes) -> int:
        tasks = msgspec.json.decode(content, type=list[Task])
        results = (annotation.result for task in tasks for annotation in task.annotations)
        return sum(sorted(region.type for region in result) == KINDS for result in results)

    def count_stored(self, study: Study) -> int:
        project = self._seed.projects[study.key]
        whole = f"result_count = {len(KINDS)}"
        return self._count(f"task_completion WHERE project_id = {project} AND {whole}")

    def count_finished(self) -> int:
        return self._count(f"task WHERE project_id = {self._small} AND is_labeled")

    def screen(self, page: Page) -> "Screen":
        return Screen(page, self._seed.projects)

    @property
    def _small(self) -> int:
        return self._seed.projects[self._samples.small.key]

    def _running(self, program: str, *arguments: object) -> AbstractContextManager[Tree]:
        command, log = [self._programs / program, *arguments], self._folder.with_suffix(".log")
        return running(command, log, env=self._environment, cwd=self._folder)

    def _count(self, rows: str) -> int:
        with psycopg.connect(self._cluster.url(_IN_USE)) as connection:
            ((count,),) = connection.execute(f"SELECT count(*) FROM {rows}")
        return count

    def _install(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        self._cluster.create(_IN_USE)
        with self._running("python", self._package / "manage.py", "migrate") as migration:
            expect("exit status of its migration", migration.root.wait(), 0)
        with self.serving() as server:
            server.wait_until(lambda: Client(self.port).open("/health/").read(), OSError)
            self._seed.tokens = {name: self._sign_up(name) for name in [LEAD, *READERS]}
            for study in self._samples.small, self._samples.large:
                with self.client(LEAD) as client:
                    self._seed.projects[study.key] = _add_project(client, study)
        # A submit counts the parts of its result, and an import does not.
        counting = "UPDATE task_completion SET result_count = jsonb_array_length(result)"
        self._cluster.execute(counting, _IN_USE)
        self._cluster.execute("VACUUM FULL task, task_completion", _IN_USE)
        self._cluster.settle(_IN_USE)

    def _sign_up(self, name: str) -> str:
        """Gives the person's token."""
        url, cookies = f"http://127.0.0.1:{self.port}", CookieJar()
        opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies))
        opener.open(f"{url}/user/signup/").read()
        (secret,) = (cookie.value for cookie in cookies if cookie.name == "csrftoken")
        form = {"email": _email(name), "password": PASSWORD, "csrfmiddlewaretoken": secret}
        opener.open(f"{url}/user/signup/", urlencode(form).encode()).read()
        return msgspec.json.decode(opener.open(f"{url}/api/current-user/token").read())["token"]


class Screen:
    def __init__(self, page: Page, projects: dict[str, int]) -> None:
        self._page, self._projects = page, projects
        self.stage = page.locator(".konvajs-content")
        self.submit = page.locator("button[name=submit]")

    def sign_in(self, name: str) -> None:
        self._page.goto("/user/login/")
        self._page.locator("[name=email]").fill(_email(name))
        self._page.locator("[name=password]").fill(PASSWORD)
        with self._page.expect_navigation(wait_until="commit"):
            self._page.keyboard.press("Enter")

    def open(self, study: Study) -> None:
        self._page.goto(f"/projects/{self._projects[study.key]}/data?labeling=1")

    def get_ready(self) -> None:
        pass

    def choose(self) -> None:
        self._page.locator(f"input[name={OPTIONS[0]}]").click()

    def take_brush(self) -> None:
        self._page.locator(".lsf-label", has_text="tongue").click()

    def take_box(self) -> None:
        self._page.locator(".lsf-label", has_text="fissure").click()


def _email(name: str) -> str:
    return f"{name}@example.org"


def _add_project(client: Client, study: Study) -> int:
    settings = {"title": study.key, "label_config": QUESTIONS, "maximum_annotations": SEATS}
    project: int = client.json("/api/projects/", msgspec.json.encode(settings))["id"]
    users = {user["email"]: user["id"] for user in client.json("/api/users/")}
    readers = [users[_email(name)] for name in READERS]
    urls = [_upload(client, project, specimen) for specimen in study.block]

    def task(photo: int) -> dict[str, Any]:
        place = photo % len(study.block)
        opinions = study.block[place].opinions if place < study.read * len(study.block) else ()
        return {
            # Under an address of its own, a photo is never in the browser's cache.
            "data": {"image": f"{urls[place]}?photo={photo}"},
            "annotations": [
                _annotation(opinion) | {"completed_by": readers[(photo + seat) % len(readers)]}
                for seat, opinion in enumerate(opinions)
            ],
        }

    for first in range(0, study.photos, _TASKS_PER_IMPORT):
        tasks = [task(photo) for photo in range(study.photos)[first : first + _TASKS_PER_IMPORT]]
        client.json(f"/api/projects/{project}/import", msgspec.json.encode(tasks))
    return project


def _upload(client: Client, project: int, specimen: Specimen) -> str:
    """Store the file without making a task of it, and give its address."""
    head = b'--PART\r\nContent-Disposition: form-data; name="file"; filename="photo.jpg"\r\n\r\n'
    body = head + specimen.content + b"\r\n--PART--\r\n"
    path = f"/api/projects/{project}/import?commit_to_project=false"
    (upload,) = client.json(path, body, "multipart/form-data; boundary=PART")["file_upload_ids"]
    return "/data/" + client.json(f"/api/import/file-upload/{upload}")["file"]


@cache
def _annotation(opinion: Opinion) -> dict[str, Any]:
    width, height, (box,) = opinion.mask.width, opinion.mask.height, opinion.boxes.boxes
    brush = {"format": "rle", "rle": _brush(opinion.mask), "brushlabels": ["tongue"]}
    rectangle = {
        "x": 100 * box.x / width,
        "y": 100 * box.y / height,
        "width": 100 * box.width / width,
        "height": 100 * box.height / height,
        "rotation": 0,
        "rectanglelabels": ["fissure"],
    }
    size = {"original_width": width, "original_height": height, "image_rotation": 0}
    regions = [
        {"from_name": "tongue", "type": "brushlabels", "value": brush} | size,
        {"from_name": "fissure", "type": "rectanglelabels", "value": rectangle} | size,
        {"from_name": "body", "type": "choices", "value": {"choices": [opinion.choice.option]}},
    ]
    result = [one | {"id": one["type"], "to_name": "image", "origin": "manual"} for one in regions]
    return {"result": result, "lead_time": opinion.seconds}


def _brush(mask: Mask) -> list[int]:
    """The code that `server.exchange.formats.label_studio` reads, with four bytes to a pixel."""
    bits = [f"{4 * mask.width * mask.height:032b}{7:05b}", *(f"{n - 1:04b}" for n in _LENGTH_BITS)]
    longest = 2 ** _LENGTH_BITS[-1]
    for index, pixels in enumerate(mask.runs):
        for left in range(4 * pixels, 0, -longest):
            length = min(left, longest) - 1
            code, width = next(one for one in enumerate(_LENGTH_BITS) if length < 2 ** one[1])
            bits.append(f"1{code:02b}{length:0{width}b}{255 * (index % 2):08b}")
    return np.packbits(np.frombuffer("".join(bits).encode(), np.uint8) - ord("0")).tolist()

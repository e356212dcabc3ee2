"""A study of synthetic photos, and a reader's hands and eyes in its reading room."""

import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from ml.answers import from_json
from tests.journeys.browsing import sign_in
from tests.processes import eventually

PASSWORD = "quiet river at dawn"
MASK = '[questions.tongue]\nkind = "mask"\n'
BOXES = '[questions.fissures]\nkind = "boxes"\n'
CHOICES = """
[questions.body_color]
kind = "choice"
zh = "舌色"
instructions_en = "Judge the <b>sides</b>."
options = [{ key = "pale", zh = "淡白" }, { key = "red", zh = "红" }, { key = "purple", zh = "紫" }]

[questions.coating]
kind = "choice"
zh = "舌苔"
options = [{ key = "thin", zh = "薄" }, { key = "thick", zh = "厚" }]
"""


def gray_photos(count, width=640, height=480):
    return [np.full((height, width, 3), 60 + number, np.uint8) for number in range(count)]


def open_study(glossa, questions, photos, readers=("ann",), consent="label", workers=False):
    """Make the study "pilot", whose readers answer every question, and start its server."""
    folder = glossa.folder / "photos"
    folder.mkdir()
    for number, pixels in enumerate(photos):
        Image.fromarray(pixels).save(folder / f"{number}.png", compress_level=1)
    file = glossa.folder / "study.toml"
    file.write_text(questions, encoding="utf-8")
    glossa.run("study", "create", "pilot", "--file", file)
    glossa.run("import", "photos", "pilot", folder, "--consent", consent, "--consent-ref", "test")
    roles = ("--study", "pilot", "--role", "physician", "--role", "annotator")
    for name in readers:
        glossa.run("user", "add", name, *roles, "--password-stdin", stdin=PASSWORD)
    glossa.serve(*() if workers else ["--no-workers"])


class Room:
    def __init__(self, page):
        self.page = page
        self.photo = page.get_by_role("application")

    def enter(self, name="ann"):
        sign_in(self.page, name, PASSWORD)
        return self.wait()

    def wait(self):
        expect(self.photo).to_have_attribute("aria-busy", "false")
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def question(self, name):
        return self.page.get_by_role("group", name=name, exact=True)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def drag(self, start, *path):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for point in path:
            self.page.mouse.move(*point)
        self.page.mouse.up()

    def near_center(self, right=0, down=0):
        box = self.photo.bounding_box()
        return box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + down

    def on_screen(self, matches):
        """Left, top, right and bottom of the stage's pixels of some color, in a screenshot.

        So tests aim at what a person would see, and share no arithmetic with the editor. It looks
        until it sees the same twice, since on a slow machine the page may still be settling.
        """
        seen = [self._look(matches)]

        def has_settled():
            seen.append(self._look(matches))
            return seen[-1] == seen[-2]

        eventually(has_settled)
        return seen[-1]

    def _look(self, matches):
        x, y, width, height = map(int, self.photo.bounding_box().values())
        # Short of the panels around the stage, and of the zoom buttons along its bottom.
        clip = {"x": x + 4, "y": y + 4, "width": width - 8, "height": height - 60}
        shot = Image.open(io.BytesIO(self.page.screenshot(clip=clip))).convert("RGB")
        rows, columns = np.nonzero(matches(np.asarray(shot).astype(int)))
        if not rows.size:
            return None
        edges = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
        return tuple(edges * clip["width"] / shot.width + [clip["x"], clip["y"]] * 2)

    def overlay(self):
        """Where the cyan border of a mask or box is."""
        return self.on_screen(lambda rgb: (rgb[..., 0] < 30) & (rgb[..., 2] > 230))

    def expect_done(self):
        expect(
            self.page.get_by_role("heading", name=re.compile("All done|全部完成"))
        ).to_be_visible()

    def stored(self):
        """The asks that the server has answers to, by question, for each photo, oldest first."""
        history = self.page.request.get("/api/studies/pilot/assignments").json()["results"]
        return [{ask["question"]: ask for ask in sheet["asks"]} for sheet in reversed(history)]

    def stored_choices(self):
        return [[ask["answer"].get("choice") for ask in asks.values()] for asks in self.stored()]

    def stored_mask(self):
        (asks,) = self.stored()
        return from_json(asks["tongue"]["answer"]).to_array()

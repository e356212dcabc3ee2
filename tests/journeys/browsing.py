"""What every browser test does: signing in, and checking that a screen is accessible."""

from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"


def sign_in(page, name, password):
    """On the form that is on screen, or from the front page in a new tab. In either language."""
    if page.url == "about:blank":
        page.goto("/")
    page.locator("[name=username]").fill(name)
    page.locator("[name=password]").fill(password)
    page.keyboard.press("Enter")
    expect(page.locator("[name=password]")).to_be_hidden()


def assert_accessible(page):
    """Axe finds no serious or critical fault, once the screen has stopped loading."""
    expect(page.locator(".empty > .spinner")).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        # The content security policy forbids a script tag.
        page.evaluate(AXE.read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then((r) => r.violations)")
    faults = [
        (violation["id"], node["html"], node["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert faults == [], f"{page.url}: {faults}"

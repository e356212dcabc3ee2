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


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def heading(scope, name):
    return scope.get_by_role("heading", name=name, exact=True)


def row(scope, text):
    return scope.get_by_role("row").filter(has_text=text)


def confirm(page, name):
    """Press a dialog's button, and wait until its act has succeeded."""
    button(page.get_by_role("dialog"), name).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def lead_a_study(page, server, **source):
    """Make the first account and the study "pilot" through the API, in this page's session."""
    page.goto("/")
    expect(heading(page, "Sign in")).to_be_visible()
    secret = server.first_account_url.rsplit("/", 1)[1]
    call(page, "first-account", secret=secret, username="Lin", password="plum blossom ledger")
    call(page, "studies", key="pilot", **source)


def call(page, route, **body):
    """POST the body to an API route as the page's user, or without one GET the route."""
    token = next(one["value"] for one in page.context.cookies() if one["name"] == "csrftoken")
    response = page.request.fetch(
        f"/api/{route}",
        method="POST" if body else "GET",
        data=body or None,
        # Over TLS, Django also asks where a request comes from.
        headers={"X-CSRFToken": token, "Referer": page.url},
    )
    assert response.ok, response.text()
    return response.json()

"""From an empty install to a study with a second member."""

import re

from playwright.sync_api import expect

from tests.journeys.browsing import assert_accessible, button, confirm, heading, row, sign_in

PASSWORD = "plum blossom ledger"


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(40):
        if target.evaluate("(element) => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def press(page, target, key="Enter"):
    tab_to(page, target)
    page.keyboard.press(key)


def type_in(page, label, text):
    tab_to(page, page.get_by_label(label, exact=True))
    page.keyboard.type(text)


def start_a_study_by_keyboard(page, first_account_url):
    page.goto(first_account_url)
    type_in(page, "Name", "Lin")
    type_in(page, "Password", PASSWORD)
    type_in(page, "Password again", f"{PASSWORD}s\n")
    expect(page.get_by_role("alert")).to_contain_text("The two passwords differ")
    assert_accessible(page)
    page.keyboard.press("Backspace")
    page.keyboard.press("Enter")
    expect(heading(page, "You are in no study yet")).to_be_visible()
    assert_accessible(page)

    press(page, page.get_by_role("link", name="New study"))
    press(page, page.get_by_role("radio", name="Tongue color and coating"), "ArrowDown")
    assert_accessible(page)
    type_in(page, "Title", "Fissures <2027>\n")
    expect(page).to_have_url(re.compile("/s/fissures-2027$"))
    expect(page).to_have_title("Overview · Fissures <2027> · Glossa")


def invite_by_keyboard(page):
    press(page, button(page, "More"))
    press(page, page.get_by_role("link", name="Members"))
    expect(page.get_by_text("Syndrome: nobody has the role “Physician”")).to_be_visible()
    press(page, button(page, "Invite someone"))
    type_in(page, "Whom it is for", "Dr Wang")
    type_in(page, "Your own password", PASSWORD)
    assert_accessible(page)
    page.keyboard.press("Enter")
    link = page.get_by_label("Invitation link").input_value()
    page.keyboard.press("Escape")
    expect(button(page, "Invite someone")).to_be_focused()
    expect(row(page, "Dr Wang")).to_contain_text("Physician")
    assert_accessible(page)
    return link


def test_a_lead_starts_a_study_by_keyboard_and_a_physician_joins_it(server, new_page):
    lead = new_page(viewport={"width": 1024, "height": 768})
    start_a_study_by_keyboard(lead, server.first_account_url)
    link = invite_by_keyboard(lead)

    doctor = new_page(locale="zh-CN", viewport={"width": 375, "height": 700})
    doctor.goto(link)
    expect(heading(doctor, "加入“Fissures <2027>”")).to_be_visible()
    assert_accessible(doctor)
    doctor.get_by_label("再次输入密码").fill(PASSWORD)
    sign_in(doctor, "王医师", PASSWORD)
    expect(doctor).to_have_url(re.compile("/s/fissures-2027/read$"))
    doctor.goto("/s/fissures-2027/members")
    expect(heading(doctor, "您的角色无法打开此页面")).to_be_visible()
    assert_accessible(doctor)

    lead.goto(link)
    expect(lead.get_by_role("alert")).to_contain_text("This invitation was used")
    lead.goto("/s/fissures-2027/members")
    button(row(lead, "王医师"), "Change roles").click()
    lead.get_by_role("checkbox", name="Physician").uncheck()
    expect(lead.get_by_role("dialog")).to_contain_text("Syndrome: nobody has the role")
    confirm(lead, "Take out of the study")
    doctor.goto("/s/fissures-2027/read")
    expect(heading(doctor, "找不到页面")).to_be_visible()

    lead.context.clear_cookies(name="sessionid")
    button(lead, "More").click()
    lead.get_by_role("link", name="Settings").click()
    expect(lead.get_by_text("Your sign-in has ended")).to_be_visible()
    assert_accessible(lead)
    sign_in(lead, "Lin", PASSWORD)
    expect(heading(lead, "Settings")).to_be_visible()

    use_the_account_page(lead, new_page().request)


def use_the_account_page(page, script):
    button(page, "Account of Lin").click()
    page.get_by_role("link", name="Password and API tokens").click()
    button(page, "New token").click()
    page.get_by_role("dialog").get_by_label("Current password").fill(PASSWORD)
    type_in(page, "What it is for", "nightly export\n")
    bearer = {"Authorization": f"Bearer {page.get_by_label('Token', exact=True).input_value()}"}
    assert script.get("/api/studies", headers=bearer).status == 200
    page.keyboard.press("Escape")
    assert_accessible(page)
    button(row(page, "nightly export"), "Revoke").click()
    confirm(page, "Revoke")
    assert script.get("/api/studies", headers=bearer).status == 401

    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password").fill("a second long phrase")
    type_in(page, "Password again", "a second long phrase\n")
    expect(page.get_by_text("Your password is changed.")).to_be_visible()
    button(page, "Account of Lin").click()
    button(page, "Sign out").click()
    sign_in(page, "Lin", "a second long phrase")
    expect(page).to_have_url(re.compile("/s/fissures-2027$"))

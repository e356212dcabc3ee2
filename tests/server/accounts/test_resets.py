import pytest

from server.accounts.models import SecondFactor, User
from server.accounts.tokens import issue_token, token_owner
from server.accounts.users import change_password
from server.audit.models import Event
from tests.server.accounts.browsers import PASSWORD, Browser
from tests.server.clinic import Clinic
from tests.server.exchange.bringing import run

NEW = "quiet river at dawn"


def link(lead, user, status=201, **options):
    return lead.post(f"members/{user.pk}/reset", options, status).get("path", "").lstrip("/")


def use(route, password=NEW):
    return Browser().send(route, password=password).status_code


def test_a_link_sets_the_password_once_and_ends_sessions_tokens_and_the_wait(lead, wang):
    old, token = Browser(), issue_token(wang, "script")
    old.sign_in()
    Browser().guess(5)
    route = link(lead, wang)
    assert old.is_signed_in
    assert [use(route, "short"), use(route), use(route)] == [400, 204, 400]
    assert (old.is_signed_in, token_owner(token)) == (False, None)
    assert Browser().sign_in(password=NEW).status_code == 200
    acts = Event.objects.filter(action__startswith="reset").order_by("pk")
    assert [event.actor for event in acts] == [lead.user, wang]


def test_a_link_lasts_a_day_and_until_the_next_one(lead, wang, wait):
    first, second = link(lead, wang), link(lead, wang)
    assert use(first) == 400
    wait(days=1)
    assert use(second) == 400


def test_a_lead_cannot_take_an_account_that_has_rights_in_another_study(lead, wang):
    elsewhere = Clinic("elsewhere")
    elsewhere.person("Wang", "researcher")
    elsewhere.person("lead", "physician")
    link(lead, wang, status=400)
    elsewhere.person("lead", "lead")
    assert use(link(lead, wang)) == 204


def test_a_link_is_void_once_its_maker_could_no_longer_make_it(lead, wang):
    route = link(lead, wang)
    Clinic("elsewhere").person("Wang", "researcher")
    assert use(route) == 400


def test_a_lead_cannot_take_the_administrator_or_someone_who_has_left(lead, wang):
    User.objects.filter(pk=wang.pk).update(is_superuser=True)
    link(lead, wang, status=400)
    lead.call("put", f"members/{wang.pk}", {"roles": []})
    link(lead, wang, status=404)


@pytest.mark.parametrize(("drop", "status"), [(False, 400), (True, 200)])
def test_the_second_factor_stays_unless_the_lead_says_otherwise(lead, wang, drop, status):
    SecondFactor.objects.create(user=wang, key="A" * 32, confirmed=True)
    use(link(lead, wang, drop_second_factor=drop))
    assert Browser().sign_in(password=NEW).status_code == status


def test_the_servers_owner_makes_a_link_for_anyone(wang):
    Clinic("elsewhere").person("Wang", "lead")
    assert use(run("user", "reset", "wang")["link"].lstrip("/")) == 204


@pytest.mark.parametrize("route", ["invitations", "members/{user}/reset"])
def test_a_leads_open_screen_makes_no_link_without_their_password(lead, wang, route):
    route = f"studies/{lead.member.study.key}/{route.format(user=wang.pk)}"
    change_password(lead.user, PASSWORD)
    screen, script = Browser(), Browser()
    screen.sign_in(lead.user.username)
    script.credentials(HTTP_AUTHORIZATION=f"Bearer {issue_token(lead.user, 'script')}")
    tries = [(screen, ""), (screen, "a guess"), (screen, PASSWORD), (script, "")]
    answers = [who.send(route, roles=["lead"], password=typed) for who, typed in tries]
    assert [answer.status_code for answer in answers] == [400, 400, 201, 201]

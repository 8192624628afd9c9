"""A double click, a reload, or two people at once."""

from concurrent.futures import ThreadPoolExecutor

from kiosk.ledger import chain, journal
from kiosk.ledger.office.events import Role
from kiosk.link.keys import Key
from tests.support.web import error_beside, form_with, press, send, words_on


def at_once(*forms):
    with ThreadPoolExecutor(len(forms)) as threads:
        return list(threads.map(send, forms))


def actors_of(lottery, kind):
    events = map(chain.parse, journal.lines_after(lottery.books, 0))
    return [event.actor for event in events if event.body.kind == kind]


def test_a_payment_sent_many_times_is_made_once(site, lottery, winner):
    form = form_with(site.user(Role.CASHIER).does("/pay", "Look", code=winner.code), "Pay $1,000")
    receipts = [*at_once(form, form, form), send(form)]
    assert len({page.request.path for page in receipts}) == 1
    assert "Hand this over, once" in words_on(receipts[0])
    assert actors_of(lottery, "paid") == ["web (cashier)"]


def test_of_two_cashiers_only_one_is_told_to_pay(site, lottery, winner):
    cashiers = [site.user(Role.CASHIER, name) for name in ("one", "two")]
    forms = [form_with(each.does("/pay", "Look", code=winner.code), "Pay") for each in cashiers]
    told = sorted(map(words_on, at_once(*forms)))
    assert ("Hand this over" in told[0], "already paid $1000.00" in told[1]) == (True, True)
    assert len(actors_of(lottery, "paid")) == 1


def test_only_what_was_shown_is_paid(site, lottery, manager):
    (bar,) = lottery.terminals("bar")
    first, _ = bar.sells_row(1, 2), bar.sells_row(1, 2)
    lottery.closes()
    lottery.draws(1, 2)
    page = manager.does("/pay", "Look", code=first.code)
    others = form_with(site.user(Role.CASHIER).does("/pay", "Look", code=first.code), "Pay $500")
    assert press(page, "Pay $500", shown=others["shown"].value).status_int == 409
    lottery.draws(3, 4, reason="Misread")
    assert "won nothing" in words_on(send(others))
    assert not actors_of(lottery, "paid")


def test_a_close_sent_again_never_closes_the_next_drawing(site, lottery, manager):
    lottery.terminals("bar")[0].sells()
    forms = [
        form_with(each.opens("/drawings/1/close"), "End its sales")
        for each in (manager, site.user(name="other"))
    ]
    at_once(*forms)
    lottery.all_sync()
    assert "Drawing 1 is sealed" in words_on(send(forms[0]))
    assert (len(actors_of(lottery, "shut")), lottery.drawing(2).is_shut) == (1, False)


def test_an_invitation_sent_again_gives_the_same_token(site, lottery, manager):
    form = form_with(manager.opens("/terminals/invite"), "Make", name="bar")
    (token,) = {words_on(page, "#token") for page in (*at_once(form, form), send(form))}
    second = site.user(name="other").does("/terminals/invite", "Make", name="Bar")
    assert "already an unused token" in error_beside(second, "name")
    assert actors_of(lottery, "invited") == ["web (manager)"]

    lottery.new_terminal("bar").joins(Key.from_token(token))
    assert "has been used" in error_beside(send(form), "name")
    assert "already a terminal bar" in error_beside(press(second, "Make"), "name")
    assert words_on(press(second, "Make", replaces=True), "#token") not in ("", token)


def test_of_two_results_only_the_first_is_recorded(site, lottery, manager):
    lottery.terminals("bar")[0].sells()
    lottery.closes()
    first, second = (
        form_with(each.does("/drawings/1/result", "See", numbers=n, numbers_again=n), "Record")
        for each, n in ((manager, "1 2"), (site.user(name="other"), "3 4"))
    )
    assert all("is recorded" in words_on(page) for page in [send(first), *at_once(first, first)])
    assert send(second).status_int == 409
    assert actors_of(lottery, "result") == ["web (manager)"]


def test_a_stale_page_does_not_revoke_a_replacement(lottery, manager):
    lottery.terminals("bar")
    form = form_with(manager.opens("/terminals").click("bar"), "Revoke", reason="Stolen")
    assert "bar is shut out" in words_on(send(form))
    lottery.terminals("bar")
    send(form)
    assert lottery.member("bar").state == "active"

import pytest

from kiosk.errors import Refused, Uncertain
from kiosk.ledger import claims
from kiosk.ledger.accounts import Account, balance
from kiosk.ledger.office.events import Alert
from kiosk.ledger.office.payouts import NotReceived
from kiosk.ledger.office.sightings import GUESSES, TooManyGuesses
from kiosk.ledger.states import State
from kiosk.ledger.tickets import AmbiguousCode, UnknownTicket
from kiosk.link import teller
from tests.support.lottery import Paper

NOBODYS = Paper(0, "0" * 16, 0, 0)


@pytest.fixture
def drawn(lottery):
    bar, shop = lottery.terminals("bar", "shop")
    winner = shop.sells_row(1, 2)
    lottery.closes()
    lottery.draws(1, 2)
    lottery.all_sync()
    return bar, shop, winner


def test_a_ticket_is_paid_anywhere_and_once(lottery, drawn):
    bar, shop, winner = drawn
    assert bar.pays(winner) == 1000_00
    for payer in (bar, shop, lottery):
        with pytest.raises(Refused, match=r"already paid \$1000.00.* at terminal bar"):
            payer.pays(winner)
    paid = [
        balance(books, Account.PRIZES_PAID) for books in (bar.ledger, shop.ledger, lottery.books)
    ]
    assert paid == [1000_00, 0, 1000_00]


@pytest.mark.parametrize("is_same_terminal", [False, True])
def test_of_two_who_confirm_at_once_one_pays(drawn, is_same_terminal):
    bar, shop, winner = drawn
    tills = [bar, bar if is_same_terminal else shop]
    first, second = (teller.claim(t.ledger, t.office, winner.code) for t in tills)
    teller.pay(bar.ledger, bar.office, first, winner.code, "test")
    with pytest.raises(Refused, match="already paid"):
        teller.pay(tills[1].ledger, tills[1].office, second, winner.code, "test")


def test_after_a_time_out_the_same_terminal_asks_again_and_pays(lottery, drawn):
    bar, shop, winner = drawn
    bar.wire.loses_next_answer(to="pay")
    with pytest.raises(Uncertain, match="Hand over nothing"):
        bar.pays(winner)
    with pytest.raises(Refused, match="bar, which has yet to confirm"):
        shop.pays(winner)
    bar.reboots()
    first, second = (teller.claim(bar.ledger, bar.office, winner.code) for _ in range(2))
    assert (first.is_agreed, first.cents) == (True, 1000_00)
    teller.pay(bar.ledger, bar.office, first, winner.code, "test")
    with pytest.raises(Refused, match="just been paid here"):
        teller.pay(bar.ledger, bar.office, second, winner.code, "test")
    assert lottery.books.row("SELECT count(*) FROM payments") == (1,)


def test_an_old_disk_cant_ask_again_for_what_was_handed_over(drawn):
    bar, _, winner = drawn
    bar.wire.loses_next_answer(to="pay")
    with pytest.raises(Uncertain):
        bar.pays(winner)
    disk = bar.copy_of_disk()
    bar.pays(winner)
    bar.syncs().gets_disk(disk)
    with pytest.raises(Refused, match="already paid"):
        bar.pays(winner)


def test_a_correction_between_the_claim_and_the_payment_stops_it(open_lottery):
    lottery = open_lottery(prizes={"1": "5.00", "2": "50.00"})
    (bar,) = lottery.terminals("bar")
    paper = bar.sells_row(1, 2)
    lottery.closes()
    lottery.draws(1, 3)
    claim = teller.claim(bar.ledger, bar.office, paper.code)
    lottery.draws(1, 2, reason="Misread")
    with pytest.raises(Refused, match="just changed"):
        teller.pay(bar.ledger, bar.office, claim, paper.code, "test")
    assert bar.pays(paper) == 50_00


def test_offline_a_terminal_checks_its_own_tickets_and_pays_nothing(drawn):
    bar, shop, winner = drawn
    bar.loses_network(), shop.loses_network()
    assert (shop.checks(winner).prize, shop.checks(winner).is_offline) == (1000_00, True)
    with pytest.raises(NotReceived, match="Keep yours"):
        bar.checks(winner)
    with pytest.raises(Refused, match="Nothing can be paid without the office"):
        shop.pays(winner)
    with pytest.raises(Refused, match="Only the office"):
        claims.claim_by_code(shop.ledger, winner.code)


def test_an_unknown_code_is_not_received_yet_while_a_terminal_is_behind(lottery):
    bar, shop = lottery.terminals("bar", "shop")
    with pytest.raises(UnknownTicket, match="No ticket with that code"):
        bar.checks(NOBODYS)
    paper = shop.sells()
    lottery.wait(100)
    with pytest.raises(NotReceived, match="not received yet"):
        bar.syncs().checks(paper)
    assert shop.checks(paper).ticket.number == paper.number
    shop.syncs().voids(paper)
    assert shop.checks(paper).ticket.state is State.VOID


def test_only_the_office_pays_by_number(lottery):
    (bar,) = lottery.terminals("bar")
    torn = bar.forges([1, 2])
    whole = bar.sells_row(1, 2)
    lottery.closes()
    lottery.draws(1, 2)
    with pytest.raises(Refused, match="Only the office"):
        claims.claim_by_number(bar.syncs().ledger, torn.number, "Has the stub")
    with pytest.raises(Refused, match="only on its code"):
        claims.claim_by_number(lottery.books, whole.number, "Lost it")
    claims.pay(lottery.books, claims.claim_by_number(lottery.books, torn.number, "Stub"), "test")
    assert lottery.checks(torn).ticket.paid == 500_00


def test_two_tickets_with_one_code_jam_nothing(lottery):
    bar, shop = lottery.terminals("bar", "shop")
    winner = bar.forges([1, 2])
    twin = shop.forges([3, 4], code=winner.code)
    lottery.closes()
    lottery.draws(1, 2)
    with pytest.raises(AmbiguousCode):
        bar.checks(winner)
    assert [bar.checks(paper, paper.number).prize for paper in (winner, twin)] == [1000_00, 0]
    claim = teller.claim(bar.ledger, bar.office, winner.code, number=winner.number)
    teller.pay(bar.ledger, bar.office, claim, winner.code, "test")
    assert shop.checks(winner, winner.number).owed == 0


def test_guessing_is_slowed_for_that_terminal_alone(lottery, drawn):
    bar, shop, winner = drawn
    for _ in range(GUESSES.free_misses):
        with pytest.raises(UnknownTicket):
            bar.checks(NOBODYS)
    lottery.starts()
    for attempt in (bar.checks, bar.pays):
        with pytest.raises(TooManyGuesses, match="in 10 seconds"):
            attempt(winner)
    assert (shop.checks(winner).prize, lottery.alerts("bar")) == (1000_00, [Alert.GUESSING])
    lottery.wait(10)
    assert bar.checks(winner).prize == 1000_00

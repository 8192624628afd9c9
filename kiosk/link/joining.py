"""Joining an office with a token."""

from kiosk.files import sync
from kiosk.ledger import chain, journal
from kiosk.ledger.joined import membership
from kiosk.ledger.joined.events import Joined
from kiosk.ledger.office.admission import CredentialSpent
from kiosk.ledger.store import Ledger
from kiosk.link.keys import Key, new_secret
from kiosk.link.line import OfficeLine
from kiosk.link.messages import JoinRequest


def join(ledger: Ledger, office: OfficeLine, token: Key, is_demo: bool, actor: str) -> Joined:
    """A terminal in good standing keeps its credential, and takes only the token's address."""
    membership.require_free_to_join(ledger)
    ledger.prove_usable()  # which makes it, and so its origin
    before, heard = membership.membership(ledger), membership.last_heard(ledger)
    # Saved before it is sent, so that after a lost answer the same token works again. Saved apart,
    # so that a bad token doesn't cost a terminal the key that it has.
    pending_file = office.key_file.with_suffix(".new-key")
    known = Key.load(pending_file) or Key.load(office.key_file)

    def apply_with(credential: str) -> Joined:
        token.model_copy(update={"secret": credential}).save(pending_file)
        request = JoinRequest(
            credential_hash=chain.hash_of(credential),
            origin=chain.parse(journal.line_at(ledger, 1)).origin,
            lottery=before.lottery if before else None,
            is_demo=is_demo,
            lanes=heard.lanes if heard else [],
        )
        return office.ask("join", request, Joined, token)

    try:
        joined = apply_with(known.secret if known else new_secret())
    except CredentialSpent:
        joined = apply_with(new_secret())
    pending_file.rename(office.key_file)
    sync(office.key_file.parent)
    membership.record_joining(ledger, joined, actor)
    return joined

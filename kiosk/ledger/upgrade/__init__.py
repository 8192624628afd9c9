"""Bringing a ledger of an older format up to this one."""

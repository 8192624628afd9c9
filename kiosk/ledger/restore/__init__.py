"""Rebuilding a ledger from whatever survives of its journal."""

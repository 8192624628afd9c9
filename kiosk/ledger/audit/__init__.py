"""Proving the books: the journal's chain, the tables against the journal, and the rules."""

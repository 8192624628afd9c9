"""Coins and notes in the books: what went into the box, and what is owed back."""

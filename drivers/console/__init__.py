"""Keys in, characters out."""

"""The office's pages. They hold no rules: each calls what the commands call."""

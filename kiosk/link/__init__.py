"""A terminal's side of its office: joining, syncing, checking and paying."""

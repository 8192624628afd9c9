"""The play-money games."""

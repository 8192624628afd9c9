"""The lottery's rules. Nothing here does I/O."""

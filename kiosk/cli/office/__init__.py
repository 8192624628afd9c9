"""`kiosk office`: the commands that only an office has. It shares the rest with a kiosk."""

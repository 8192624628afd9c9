"""The records in words, the same at the keypad, on the command line and on a slip."""

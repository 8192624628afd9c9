"""The staff's dialogs at the keypad. They call the same functions as the commands."""

"""ESC/POS receipt printers: what to send, how to send it, and what comes back."""

"""What the public sees: the dialogs and their two front ends."""

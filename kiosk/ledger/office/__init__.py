"""The office's books.

They are one journal, like a kiosk's. What a terminal uploads goes into it whole, inside `Received`
events, with a ruling on each line that doesn't simply count. So the mirror, a backup, a restore and
the audit work as they do for a kiosk, and a replay never has to judge anything again.

A `Member` is one joining of one terminal. Its tickets in a drawing are its part, and the drawing's
seal is over the list of parts. A ticket that doesn't count is a stray, and is refunded.
"""

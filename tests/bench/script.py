"""The peer: the python-escpos script that anyone would write. It prints once for each line read."""

import json
import sys

from escpos.printer import Serial

device, baud, style = sys.argv[1:]
printer = Serial(device, int(baud))
printer.open()
print("ready", flush=True)
for order in sys.stdin:
    *lines, barcode = json.loads(order)
    if style == "checked" and not (printer.is_online() and printer.paper_status()):
        sys.exit("The printer is not ready.")
    printer.hw("INIT")
    printer.text("".join(f"{line}\n" for line in lines))
    printer.barcode(barcode.strip("| "), "ITF", height=60, width=2, pos="OFF", function_type="B")
    printer.cut(feed=style != "tuned")

"""Runs inside the guest: obeys the host's commands, and relays the USB printer gadget to it."""

import json
import os
import select
import subprocess
import threading
import time

GADGET = "/dev/g_printer0"


def relay_printer():
    host = os.open("/dev/virtio-ports/printer", os.O_RDWR)
    while True:
        try:
            gadget = os.open(GADGET, os.O_RDWR | os.O_NONBLOCK)
        except OSError:
            time.sleep(0.2)
            continue
        try:
            while os.path.exists("/run/printer-plugged"):
                for ready in select.select([host, gadget], [], [], 0.05)[0]:
                    os.write(gadget if ready == host else host, os.read(ready, 4096))
        except OSError:
            pass
        os.close(gadget)
        time.sleep(0.2)


threading.Thread(target=relay_printer, daemon=True).start()
with open("/dev/virtio-ports/agent", "r+b", buffering=0) as port:
    port.write(b"{}\n")
    while line := port.readline():
        done = subprocess.run(
            ["bash", "-c", json.loads(line)], stdin=subprocess.DEVNULL, capture_output=True
        )
        answer = [done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode()]
        data = json.dumps(answer).encode() + b"\n"
        while data:
            data = data[port.write(data) :]

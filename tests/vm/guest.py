"""A QEMU guest with USB keypads, two USB-serial adapters and a USB printer, all pluggable."""

import json
import math
import socket
import subprocess
import time

from tests.support.rig import CashRig, Rig, wait_until
from tests.vm.image import ROOT

USB_ID = "1d6b:0104"
GADGET = "/sys/kernel/config/usb_gadget/printer"
MAKE_GADGET = f"""set -e
modprobe -a dummy_hcd usb_f_printer
mkdir -p {GADGET}/configs/c.1 {GADGET}/functions/printer.0
cd {GADGET}
echo 0x{USB_ID[:4]} > idVendor; echo 0x{USB_ID[5:]} > idProduct
echo 10 > functions/printer.0/q_len
ln -s functions/printer.0 configs/c.1/"""


class Cable:
    """Joins a simulated device to one of QEMU's sockets."""

    def __init__(self, rig, connection):
        self._loop, self._device, self._connection = rig.loop, rig.device, connection
        self._timer = None
        self._device.on_change = self._serve
        self._loop.add_reader(connection, self._receive)

    def _receive(self):
        try:
            data = self._connection.recv(4096)
        except ConnectionError:
            data = b""
        if data:
            self._device.write(data)
            self._serve()
        else:
            self._loop.remove_reader(self._connection)
            self._connection.close()
            self._device.hang_up()

    def _serve(self):
        try:
            self._connection.sendall(self._device.read())
        except OSError:
            return
        if self._timer:
            self._timer.cancel()
        if (due := self._device.next_event_at) < math.inf:
            self._timer = self._loop.call_at(due, self._serve)


class Guest:
    def __init__(self, folder):
        self.folder = folder
        self.disk = folder / "disk.img"
        self.serial_printer = Rig(baud=9600, mm_per_second=200)
        self.usb_printer = Rig(mm_per_second=200)
        self.cash = CashRig()
        self._qemu = None

    def boot(self, keypad=False, adapter=False):
        """By default nothing is plugged in."""
        sockets = [
            f"-chardev socket,id={name},path={name}.sock,server=on,wait=off"
            for name in ("qmp", "agent", "printer", "serial", "cash")
        ]
        options = f"""-accel tcg -smp 2 -m 1024 -nic none -display none -no-reboot
            -drive file={self.disk.name},format=raw,if=virtio -serial file:serial.log
            -device VGA,xres=1920,yres=1080 -device qemu-xhci -device virtio-serial
            {" ".join(sockets)} -mon chardev=qmp,mode=control
            -device virtserialport,chardev=agent,name=agent
            -device virtserialport,chardev=printer,name=printer"""
        for stale in self.folder.glob("*.sock"):
            stale.unlink()
        self._qemu = subprocess.Popen(
            [
                *("qemu-system-x86_64", *options.split()),
                *("-kernel", next(ROOT.glob("boot/vmlinuz-*"))),
                *("-initrd", next(ROOT.glob("boot/initrd.img-*"))),
                *("-append", "root=/dev/vda rw i8042=off"),
            ],
            cwd=self.folder,
        )
        self._monitor = self._connect("qmp").makefile("rw")
        self._agent = self._connect("agent").makefile("rw")
        rigs = {"serial": self.serial_printer, "printer": self.usb_printer, "cash": self.cash}
        for name, rig in rigs.items():
            rig.do(Cable, rig, self._connect(name))
        self.qmp("qmp_capabilities")
        if keypad:
            self.plug_keyboard("keypad")
        if adapter:
            self.plug_adapter()
        self._agent.readline()

    def cut_power(self):
        if self._qemu:
            self._qemu.kill()
            self._qemu.wait()

    def shut_down(self):
        self.run("systemd-run --on-active=1 systemctl poweroff")
        self._qemu.wait(120)

    def _connect(self, name):
        connection = socket.socket(socket.AF_UNIX)
        wait_until(lambda: connection.connect_ex(str(self.folder / f"{name}.sock")) == 0)
        connection.settimeout(900)
        return connection

    def qmp(self, command, **arguments):
        print(json.dumps({"execute": command, "arguments": arguments}), file=self._monitor)
        self._monitor.flush()
        while "return" not in (answer := json.loads(self._monitor.readline())):
            assert "error" not in answer, answer

    def attempt(self, command):
        print(json.dumps(command), file=self._agent, flush=True)
        return json.loads(self._agent.readline())

    def run(self, command):
        exit_code, output, errors = self.attempt(command)
        assert exit_code == 0, f"{command}\n{output}\n{errors}"
        return output.strip()

    def sudo(self, command):
        return self.run(f"cd /checkout && runuser -u owner -- sudo {command}")

    def plug_keyboard(self, name):
        """QEMU sends keys to the keyboard that was plugged in last."""
        self.qmp("device_add", driver="usb-kbd", id=name)

    def plug_adapter(self):
        self.qmp("device_add", driver="usb-serial", id="adapter", chardev="serial", port="3")

    def plug_cash_adapter(self):
        self.qmp(
            "device_add",
            driver="usb-serial",
            id="cctalk",
            chardev="cash",
            port="4",
            serial="CCTALK",
        )

    def plug_stick(self):
        """The same memory stick each time, formatted as they are sold."""
        image = self.folder / "stick.img"
        if not image.exists():
            subprocess.run(["mkfs.vfat", "-C", "-n", "KIOSK", image, "32768"], check=True)
        node = f"stick{time.monotonic_ns()}"
        self.qmp(
            "blockdev-add", driver="file", filename=str(image), locking="off", **{"node-name": node}
        )
        self.qmp("device_add", driver="usb-storage", id="stick", drive=node)

    def unplug(self, name):
        self.qmp("device_del", id=name)

    def plug_usb_printer(self):
        self.run(f"[ -d {GADGET} ] || ({MAKE_GADGET})")
        self.run(f"touch /run/printer-plugged; echo dummy_udc.0 > {GADGET}/UDC")

    def unplug_usb_printer(self):
        self.run(f"rm /run/printer-plugged; sleep 0.2; echo > {GADGET}/UDC")

    def press(self, *chords, hold_ms=40, pause=0.15):
        for chord in chords:
            keys = [{"type": "qcode", "data": key} for key in chord.split("+")]
            self.qmp("send-key", keys=keys, **{"hold-time": hold_ms})
            time.sleep(pause + hold_ms / 1000)

    @property
    def screen(self):
        return " ".join(self.run("tr -c '[:print:]' ' ' < /dev/vcs1").split())

    def sees(self, text, seconds=90):
        try:
            wait_until(lambda: text in self.screen, seconds, pause=0.3)
        except AssertionError:
            journal = self.run("journalctl -b -n 30 -u lottery-kiosk")
            raise AssertionError(f"no {text!r} on: {self.screen}\n{journal}") from None

    def service(self, name):
        return self.run(f"systemctl show lottery-kiosk --value -p {name}")

    def screenshot(self, path):
        self.qmp("screendump", filename=str(path), format="png")

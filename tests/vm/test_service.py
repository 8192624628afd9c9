"""The real installer and service, on a real kernel. The tests share one guest, in this order."""

import json
import random
import re
import time

import pytest

from drivers.simulator.machine import Fault
from kiosk.lottery.numbers import rows_of
from tests.support.rig import codes_on, wait_until
from tests.vm.guest import USB_ID, Guest
from tests.vm.image import BUILD, build_disk

pytestmark = pytest.mark.vm

SETTINGS = "/etc/lottery-kiosk/kiosk.toml"
STATE = "/var/lib/lottery-kiosk"
DROP_A_LIBRARY_FROM_PILLOW = """mkdir /root/good && cd /wheels && mv pillow-* /root/good
python3 -m zipfile -e /root/good/pillow-* /root/bad && cd /root/bad && rm pillow.libs/libopenjp2*
python3 -m zipfile -c /wheels/$(ls /root/good) *"""


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("vm"))
    build_disk(guest.disk)
    try:
        guest.boot()
        yield guest
    finally:
        guest.cut_power()
        guest.disk.unlink()


def use_printer(guest, driver, device):
    for key, value in (("driver", driver), ("device", device)):
        guest.run(f"""sed -i 's|^{key} = .*|{key} = "{value}"|' {SETTINGS}""")
    guest.run("sync && systemctl restart lottery-kiosk")


def ledger(guest):
    return [json.loads(line) for line in guest.sudo("kiosk tickets --json").splitlines()]


def keypads_connected(guest):
    return guest.run("journalctl -b -u lottery-kiosk").count("Keypad connected")


def plug_keyboard(guest, name):
    before = keypads_connected(guest)
    guest.plug_keyboard(name)
    wait_until(lambda: keypads_connected(guest) > before, 60, pause=0.5)


def buys_an_exact_ticket(guest, rig):
    guest.sees("Printer ready")
    before = len(rig.numbers)
    guest.press("kp_multiply", "kp_1", "kp_enter", "kp_3", "kp_enter")
    guest.sees("Please take ticket")
    (number,) = rig.numbers[before:]
    guest.sees(str(number))
    rows = ["".join(f"{n:5}" for n in row) for row in rows_of(number, 53, 6)]
    heading = ["   LOTTERY TICKET", f"   Ticket number: {number}", ""]
    assert rig.pieces[-1].lines[:11] == [""] * 5 + heading + rows
    assert json.loads(guest.sudo(f"kiosk tickets {number} --json"))["state"] == "printed"


def test_a_release_that_cannot_start_locks_nothing(guest):
    guest.sees("login:")
    guest.run("cat /proc/sys/kernel/{sysrq,printk} > /root/sysctl.before")
    guest.run(DROP_A_LIBRARY_FROM_PILLOW)
    exit_code, _, errors = guest.attempt("cd /checkout && runuser -u owner -- sudo make install")
    guest.run("mv /root/good/* /wheels")
    assert (exit_code, "libopenjp2" in errors, "nothing was locked" in errors) == (2, True, True)
    assert (
        guest.run("find /etc/systemd /etc/sysctl.d /etc/udev /opt/*/* -iname '*kiosk*'; true") == ""
    )
    assert guest.run("systemctl is-active getty@tty1") == "active"


def test_the_installer_warns_then_starts_the_service(guest):
    assert guest.run("find /var/log -name '*.journal'") == ""
    assert "The way in is then SSH" in guest.sudo("make install")
    assert guest.service("ActiveState") == "active"
    assert guest.run(f"ps -o user:20= -p {guest.service('MainPID')}") == "lottery-kiosk"
    assert 'driver = "usb"' in guest.run(f"cat {SETTINGS}")
    assert 'device = "/dev/receipt-printer"' in guest.run(f"grep ^device {SETTINGS}")
    assert "Started lottery-kiosk" in guest.run("journalctl -D /var/log/journal")


def test_a_cold_boot_reaches_the_menu_with_nothing_plugged_in(guest):
    guest.shut_down()
    guest.boot()
    guest.sees("Quick pick")
    guest.sees("The printer is not connected")
    assert "not connected" in guest.service("StatusText")
    wait_until(lambda: guest.run("stty -F /dev/tty1 size") == "33 120", 60, pause=0.5)


def test_a_keypad_and_a_usblp_printer_plugged_in_after_boot_print_a_ticket(guest):
    plug_keyboard(guest, "keypad")
    guest.plug_usb_printer()
    buys_an_exact_ticket(guest, guest.usb_printer)
    assert guest.service("StatusText") == "Printer ready"
    assert guest.sudo("kiosk doctor").count('device = "/dev/receipt-printer') == 2
    guest.press("kp_1")
    time.sleep(1)
    guest.screenshot(BUILD / "screen.png")


def test_a_french_scanner_checks_a_ticket_and_buys_nothing(guest):
    (code,), tickets = codes_on(guest.usb_printer.lines), ledger(guest)
    for digits, words in ((code, "still to come"), ("4920813536702413", "No ticket with")):
        guest.press("kp_multiply")
        scan = ["ctrl+b", *(f"shift+{digit}" for digit in digits), "ret", "ctrl+c"]
        guest.press(*scan, hold_ms=8, pause=0)
        guest.sees(words)
        guest.sees("Your choice: _")
    assert ledger(guest) == tickets


def test_the_running_kiosk_follows_a_change_of_time_zone(guest):
    guest.run("timedatectl set-timezone Asia/Tokyo")
    buys_an_exact_ticket(guest, guest.usb_printer)
    assert ledger(guest)[-1]["issued_at"].endswith("+09:00")
    guest.run("timedatectl set-timezone UTC")


def test_the_keypad_and_the_usblp_printer_come_back_after_a_replug(guest):
    guest.unplug("keypad")
    guest.unplug_usb_printer()
    guest.sees("not connected")
    plug_keyboard(guest, "keypad")
    guest.plug_usb_printer()
    buys_an_exact_ticket(guest, guest.usb_printer)


def test_a_libusb_printer_is_absent_at_boot_then_plugged_and_replugged(guest):
    use_printer(guest, "usb", USB_ID)
    guest.shut_down()
    guest.boot(keypad=True)
    for _ in range(2):
        guest.sees("not connected")
        guest.plug_usb_printer()
        buys_an_exact_ticket(guest, guest.usb_printer)
        guest.unplug_usb_printer()


def test_libusb_hands_the_printer_back_to_the_kernel(guest):
    guest.plug_usb_printer()
    guest.sees("Printer ready")
    assert guest.attempt("test -e /dev/usb/lp0")[0] == 1
    guest.run("systemctl stop lottery-kiosk; udevadm settle; test -c /dev/usb/lp0")
    guest.unplug_usb_printer()


def test_a_serial_printer_is_absent_at_boot_then_plugged_and_replugged(guest):
    guest.plug_adapter()
    found = wait_until(
        lambda: re.search(r"/dev/serial/by-id/[^\"]+", guest.attempt("kiosk doctor")[1]), 90
    )
    use_printer(guest, "serial", found[0])
    guest.shut_down()
    guest.boot(keypad=True)
    guest.sees("not connected")
    guest.plug_adapter()
    buys_an_exact_ticket(guest, guest.serial_printer)
    guest.unplug("adapter")
    guest.sees("not connected")
    guest.plug_adapter()
    buys_an_exact_ticket(guest, guest.serial_printer)


@pytest.mark.parametrize("signal", ["STOP", "KILL"])
def test_a_stopped_or_killed_process_is_replaced(guest, signal):
    old, keypads = guest.service("MainPID"), keypads_connected(guest)
    guest.run(f"kill -{signal} {old}")
    wait_until(lambda: keypads_connected(guest) > keypads, 90, pause=1)
    assert guest.service("MainPID") != old
    buys_an_exact_ticket(guest, guest.serial_printer)


def test_no_key_escapes_on_either_keyboard(guest):
    def try_to_escape():
        guest.press("alt+f2", "ctrl+alt+f2", *["ctrl+alt+delete"] * 9, "alt+sysrq+b")
        guest.press("scroll_lock", "ctrl+c", "ctrl+z", "ctrl+s", "ctrl+backslash")

    process = guest.service("MainPID")
    try_to_escape()
    guest.plug_keyboard("second")
    try_to_escape()  # partly before the kiosk has grabbed it
    try_to_escape()
    assert guest.run("cat /sys/class/tty/tty0/active") == "tty1"
    assert guest.attempt("pgrep getty")[0] == 1
    assert guest.service("MainPID") == process
    buys_an_exact_ticket(guest, guest.serial_printer)
    guest.unplug("second")


def test_auto_repeat_kernel_messages_and_blanking_leave_the_screen_alone(guest):
    guest.press("kp_multiply")
    guest.press("kp_7", hold_ms=2000)
    guest.run("echo '<2>intrusion' > /dev/kmsg")
    guest.sees("Your choice: 7_")
    assert "intrusion" not in guest.screen
    assert guest.run("cat /sys/module/kernel/parameters/consoleblank") == "0"


def test_sudo_kiosk_works_beside_the_service(guest):
    printed = json.loads(guest.sudo("kiosk print 2 --json"))
    assert printed["number"] == guest.serial_printer.numbers[-1]
    guest.sudo(f"kiosk void {printed['number']} --reason test")
    assert re.search("ok +clock.*battery.*\nok +port.*\nok +printer", guest.sudo("kiosk doctor"))
    guest.sudo("kiosk backup /root/backup.db")
    assert guest.run(f"find {STATE} ! -user lottery-kiosk") == ""
    assert guest.attempt("runuser -u owner -- kiosk print 1")[0] == 1


def test_modems_are_left_alone_and_a_console_port_is_named(guest):
    assert "ID_MM_" not in guest.run("udevadm info /dev/ttyUSB0")
    guest.run("systemctl start serial-getty@ttyS0")
    port = "KIOSK_STATE_DIR=/tmp/trial KIOSK_PRINTER__DEVICE=/dev/ttyS0"
    said = guest.attempt(f"{port} kiosk doctor")[1]
    guest.run("systemctl stop serial-getty@ttyS0")
    assert re.search("warn port +/dev/ttyS0 is a Linux console", said)


def test_the_journal_has_a_line_for_each_event_and_no_code(guest):
    guest.serial_printer.cause(Fault.PAPER_OUT)
    guest.sees("out of paper")
    guest.serial_printer.mend()
    guest.sees("Printer ready")
    journal = guest.run("journalctl -t lottery-kiosk -o cat")
    for ticket in ledger(guest):
        assert journal.count(f"Ticket {ticket['number']} printed") == 1
    assert "voided by command line (owner)" in journal
    assert "Sales resumed" in journal.splitlines()[-1]
    assert "out of paper" in guest.run("journalctl -t lottery-kiosk -p err -n 1")
    assert not any(
        code in journal.replace(" ", "") for code in codes_on(guest.serial_printer.lines)
    )


def test_an_idle_kiosk_writes_nothing(guest):
    written = f"grep ^write_bytes /proc/{guest.service('MainPID')}/io"
    written += "; journalctl -b -u lottery-kiosk | wc -l"
    before = guest.run(written)
    time.sleep(20)
    assert guest.run(written) == before


def test_a_stop_in_mid_ticket_finishes_it(guest):
    before = len(guest.serial_printer.numbers)
    guest.run("systemd-run kiosk print 5 --count 100")
    wait_until(lambda: len(guest.serial_printer.numbers) > before + 1, 90)
    guest.run("systemctl stop lottery-kiosk")
    assert guest.service("Result") == "success"
    last = ledger(guest)[-1]
    assert (last["number"], last["state"]) == (guest.serial_printer.numbers[-1], "printed")


def test_bad_settings_show_on_the_screen_and_in_the_journal(guest):
    guest.run(f"sed -i 's/^MAX_ROWS = 5/MAX_ROWS = 11/' {SETTINGS}")
    guest.attempt("systemctl restart lottery-kiosk")
    guest.sees("MAX_ROWS = 11 is not allowed")
    assert "MAX_ROWS = 11" in guest.run("journalctl -b -t lottery-kiosk -p err")
    guest.run(f"sed -i 's/^MAX_ROWS = 11/MAX_ROWS = 5/' {SETTINGS}; sync")
    guest.sees("Printer ready")


def test_five_power_cuts_while_selling_lose_nothing_and_print_nothing_at_boot(guest):
    chance, rig = random.Random(1), guest.serial_printer
    for _ in range(5):
        enough = len(rig.numbers) + 3
        guest.run("systemd-run kiosk print 5 --count 1000")
        wait_until(lambda enough=enough: len(rig.numbers) >= enough, 90)
        time.sleep(chance.uniform(0, 0.7))
        guest.cut_power()
        time.sleep(2)
        paper = rig.lines
        guest.boot(keypad=True, adapter=True)
        guest.sees("Printer ready")
        assert rig.lines == paper
        states = {ticket["number"]: ticket["state"] for ticket in ledger(guest)}
        assert set(rig.numbers) <= set(states)
        assert len(set(rig.numbers)) == len(rig.numbers)
        assert "printing" not in states.values()
    buys_an_exact_ticket(guest, rig)
    guest.sudo("kiosk audit")


def test_the_mirrors_copy_follows_a_stick_that_comes_and_goes(guest):
    def is_copied():
        return guest.attempt(f"cmp {STATE}/ledger.jsonl /media/kiosk/ledger.jsonl")[0] == 0

    guest.run(f"sed -i 's/^# mirror_dir/mirror_dir/' {SETTINGS}")
    guest.sudo("systemctl enable media-kiosk.mount")
    guest.run("systemctl restart lottery-kiosk")
    for _ in range(2):
        buys_an_exact_ticket(guest, guest.serial_printer)
        assert re.search("warn mirror +The mirror's copy", guest.sudo("kiosk doctor"))
        guest.plug_stick()
        wait_until(is_copied, 90, pause=1)
        assert "ok   mirror" in guest.sudo("kiosk doctor")
        guest.unplug("stick")
    guest.plug_stick()
    wait_until(is_copied, 90, pause=1)
    guest.run("systemctl restart lottery-kiosk")  # a stick that is in at the start is another case
    buys_an_exact_ticket(guest, guest.serial_printer)
    wait_until(is_copied, 90, pause=1)


@pytest.mark.parametrize("slip", [": > ledger.db", "rm ledger.db* ledger.jsonl"])
def test_a_lost_ledger_is_restored_under_the_running_service(guest, slip):
    tickets, process = ledger(guest), guest.service("MainPID")
    guest.run(f"cd {STATE} && {slip}")
    guest.sees("Sales stopped. The ledger is")
    guest.sudo("kiosk restore --yes")
    assert ledger(guest) == tickets
    buys_an_exact_ticket(guest, guest.serial_printer)
    assert guest.service("MainPID") == process
    assert guest.run(f"find {STATE} ! -user lottery-kiosk") == ""
    assert "0 findings" in guest.sudo("kiosk audit")


def test_scheduled_sales_go_by_the_battery_clock_a_sync_or_staffs_word(guest):
    def restart_with(*lines):
        guest.run(f"printf '%s\\n' {' '.join(lines)} >> {drop_in}/test.conf")
        guest.run("systemctl daemon-reload && systemctl restart lottery-kiosk")

    drop_in, sync = "/run/systemd/system/lottery-kiosk.service.d", "/run/systemd/timesync"
    guest.sudo("kiosk close --yes")
    guest.run(f"mkdir -p {drop_in} {sync}")
    restart_with("[Service]", "Environment=KIOSK_DRAWING__SCHEDULE=2199-01-01")
    guest.sees("Next draw Tue 1 Jan 00:00")
    guest.sees("Printer ready")
    restart_with("InaccessiblePaths=/sys/class/rtc")
    guest.sees("Sales stopped. Please ask staff")
    assert "The clock may be wrong" in guest.service("StatusText")
    guest.run(f"touch {sync}/synchronized")
    guest.sees("Printer ready")
    guest.run(f"rm {sync}/synchronized")
    guest.sees("Sales stopped")
    guest.sudo("kiosk clock --confirm")
    buys_an_exact_ticket(guest, guest.serial_printer)
    assert "Draw Tue 2199-01-01 00:00" in guest.serial_printer.pieces[-1].lines
    guest.sudo("kiosk close --yes")
    guest.run(f"rm -r {drop_in} && systemctl daemon-reload && systemctl restart lottery-kiosk")


def test_coins_through_a_second_adapter_buy_a_ticket(guest):
    def pay(cents, credit):
        wait_until(lambda: cash.would_take(cents), 90)
        cash.insert(cents)
        guest.sees(f"Credit: ${credit}")

    cash, rig, finder = guest.cash, guest.serial_printer, r'/dev/serial/by-id/[^"]*CCTALK[^"]*'
    guest.sudo("kiosk print 1 && sudo kiosk close --yes")
    guest.plug_cash_adapter()
    device = wait_until(lambda: re.search(finder, guest.attempt("kiosk doctor")[1]), 90)[0]
    guest.run(f"""cp {SETTINGS} /root/no-cash.toml
        sed -i -E -e '/^# (row_price|country)/s/# //' \\
            -e '/^.cash/,$s|^# device = .*|device = "{device}"|' {SETTINGS}
        systemctl restart lottery-kiosk""")
    guest.sees("No change given")
    pay(200, "2.00")
    guest.unplug("cctalk")
    guest.sees("Coins and notes are out of order")
    guest.plug_cash_adapter()
    guest.sees("No change given")
    pay(200, "4.00")
    buys_an_exact_ticket(guest, rig)
    pay(500, "6.00")
    guest.screenshot(BUILD / "cash.png")
    guest.press("kp_0", "kp_enter")
    guest.sees("take your slip for $6.00")
    assert "We owe you $6.00" in rig.pieces[-1].lines
    assert re.search("ok +cash +The coin acceptor.*note validator", guest.sudo("kiosk doctor"))
    guest.sudo(f"kiosk pay {codes_on(rig.lines)[-1]} --yes")
    box = json.loads(guest.sudo("kiosk cash --json"))
    assert (box["in_box"], box["owed"], cash.in_box) == ("9.00", "0.00", 900)
    # Its counter was still at 0 when it was unplugged, so a restart then could not have shown.
    assert [(each["medium"], each["kind"]) for each in box["incidents"]] == [("notes", "restart")]

    guest.sudo("make install")  # whose rehearsal must leave the devices to the running kiosk
    wait_until(lambda: cash.would_take(200), 90)
    guest.run("systemctl stop lottery-kiosk")
    assert (cash.would_take(500), guest.service("Result")) == (False, "success")
    guest.sudo("kiosk close --yes")
    guest.run(f"cp /root/no-cash.toml {SETTINGS} && systemctl start lottery-kiosk")
    guest.unplug("cctalk")


def test_an_upgrade_keeps_the_settings_and_the_ledger(guest):
    tickets, settings = ledger(guest), guest.run(f"cat {SETTINGS}")
    guest.run("""sed -i 's/^__version__ = .*/__version__ = "99.0"/' /checkout/kiosk/__init__.py""")
    guest.sudo("make install")
    assert guest.run("kiosk --version") == "lottery-kiosk 99.0"
    assert (ledger(guest), guest.run(f"cat {SETTINGS}")) == (tickets, settings)
    buys_an_exact_ticket(guest, guest.serial_printer)


def test_uninstalling_undoes_it_all_and_keeps_the_ledger(guest):
    count = len(ledger(guest))
    guest.sudo("make uninstall")
    assert guest.run("find /etc /opt /usr/local -iname '*kiosk*'") == ""
    assert guest.attempt("id lottery-kiosk")[0] == 1
    guest.run("cat /proc/sys/kernel/{sysrq,printk} | cmp - /root/sysctl.before")
    assert guest.attempt("systemctl is-enabled ctrl-alt-del.target")[1].strip() != "masked"
    query = f"sqlite3.connect('{STATE}/ledger.db').execute('SELECT count(*) FROM tickets')"
    assert guest.run(f'python3 -c "import sqlite3; print(*{query}.fetchone())"') == str(count)
    guest.sees("login:")
    guest.press("o", "w", "n")
    guest.sees("login: own")
    guest.press("alt+f2")
    wait_until(lambda: "login:" in guest.run("cat /dev/vcs2; true"), 60, pause=0.5)


def test_release_1_is_upgraded_while_it_sells(guest):
    rig, user_version = guest.serial_printer, f"od -An -tu1 -j63 -N1 {STATE}/ledger.db"
    guest.run(f"""cd {STATE} && rm -r ledger.* && device=$(grep ^device kiosk.toml.saved)
        sed -E -e '/^# (row_price|state_dir)/s/# //' -e 's/^driver = .*/driver = "serial"/' \\
            -e "s|^# device = .*|$device|" /release-1/config/kiosk.toml > kiosk.toml.saved""")
    guest.sudo("make -C /release-1 install")
    guest.sees("Printer ready")
    guest.sudo("kiosk credit 7")
    assert guest.run(user_version) == "1"
    before = len(rig.numbers)
    guest.run("systemd-run --unit selling sh -c 'while :; do kiosk print 2; sleep 5; done'")
    wait_until(lambda: len(rig.numbers) > before, 90)
    at_start = len(rig.numbers)
    guest.sudo("make install")
    at_end = len(rig.numbers)
    assert at_end > at_start
    wait_until(lambda: len(rig.numbers) > at_end, 90)
    guest.run("systemctl stop selling")

    guest.sees("Credit: $7.00")
    guest.press("kp_multiply", "kp_1", "kp_enter", "kp_3", "kp_enter")
    guest.sees("Credit: $4.00")
    tickets = ledger(guest)
    assert [ticket["number"] for ticket in tickets] == rig.numbers[before:]
    assert {ticket["drawing"] for ticket in tickets} == {1}
    assert "0 findings" in guest.sudo("kiosk audit")
    assert guest.run(user_version) == "2"
    guest.run(f"test -s {STATE}/ledger.format-1.db")


def test_the_office_is_installed_beside_the_kiosk_and_runs_a_drawing(guest):
    def may_use_the_network():
        return "AF_INET" in guest.service("RestrictAddressFamilies")

    rig = guest.serial_printer
    guest.sudo("make install-office")
    guest.run("""sed -i -E -e 's/^(MAX_VAL|NUM_NUMS) = .*/\\1 = 6/' -e '/^# 6 = /s/# //' \\
        /etc/lottery-office/office.toml && systemctl restart lottery-office""")
    guest.sudo("kiosk close --yes")
    assert not may_use_the_network()
    guest.sudo(f"kiosk join {guest.sudo('kiosk office invite bar')}")
    assert may_use_the_network()

    guest.sees("Jackpot $1000.00")
    guest.sees("Printer ready")
    guest.press("kp_multiply", "kp_1", "kp_enter", "kp_1", "kp_enter")
    guest.sees("Please take ticket")
    assert "Drawing 1  Terminal bar" in rig.pieces[-1].lines
    assert "1 ticket, 0 void" in guest.sudo("kiosk office close --yes --wait 120")
    guest.sudo("kiosk office result 1 1 2 3 4 5 6 --yes")
    code = codes_on(rig.lines)[-1]
    guest.press("kp_multiply", *(f"kp_{digit}" for digit in code), "kp_enter")
    guest.sees("YOU WIN $1000.00")
    assert "Paid $1000.00" in guest.sudo(f"kiosk pay {code} --yes")
    for command in ("kiosk", "kiosk office"):
        assert "0 findings" in guest.sudo(f"{command} audit")
    assert "FAIL" not in guest.sudo("kiosk office doctor")
    log = guest.run("journalctl -t lottery-office -t lottery-kiosk")
    assert ("Terminal bar joined" in log, code in log) == (True, False)
    listeners = guest.run("awk '$4 == \"0A\" {print $8}' /proc/net/tcp /proc/net/tcp6 | sort -u")
    assert listeners == guest.run("id -u lottery-office")

    guest.sudo("make install-office")
    assert "bar" in guest.sudo("kiosk office terminals")
    guest.sudo("make uninstall-office")
    assert guest.run("find /etc /opt -iname '*lottery-office*'") == ""
    guest.run("test -s /var/lib/lottery-office/office.key")
    guest.sudo("kiosk print 1")

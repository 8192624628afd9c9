"""Build the guest's disk: a fresh Debian, this checkout, and wheels in place of a network."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.release_1 import unpack_release_1

PROJECT = Path(__file__).parents[2]
BUILD = PROJECT / "build" / "vm"
HOST_RELEASE = platform.freedesktop_os_release().get("VERSION_CODENAME")
RELEASE = os.environ.get("DEBIAN") or HOST_RELEASE
ROOT = BUILD / f"root-{RELEASE}"

BASE = "systemd-sysv,udev,dbus,kmod,procps,login,passwd,tzdata,python3,make,sudo,linux-image-amd64"
# Downloaded but not installed, so that the installer has to install them.
LEFT_TO_THE_INSTALLER = "python3-venv libusb-1.0-0 kbd console-setup-linux"
AGENT_UNIT = """[Service]
ExecStart=/usr/bin/python3 /root/agent.py
Restart=always
RestartSec=1
"""


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


def build_root():
    """Kept between runs. Delete build/vm to start afresh."""
    sources = [Path("/etc/apt/sources.list.d/debian.sources"), Path("/etc/apt/sources.list")]
    hosts_sources = next(path for path in sources if path.exists())
    download = f"apt-get install --download-only -y --no-install-recommends {LEFT_TO_THE_INSTALLER}"
    draft, guests_sources = BUILD / f"draft-{RELEASE}", BUILD / f"{RELEASE}{hosts_sources.suffix}"
    shutil.rmtree(draft, ignore_errors=True)
    BUILD.mkdir(parents=True, exist_ok=True)
    guests_sources.write_text(hosts_sources.read_text().replace(HOST_RELEASE, RELEASE))
    run(
        *("mmdebstrap", "--variant=apt", f"--include={BASE}", "--skip=cleanup/apt"),
        *('--aptopt=Acquire::Check-Valid-Until "false"', '--aptopt=Acquire::Check-Date "false"'),
        '--aptopt=Acquire::Retries "0"',
        f'--customize-hook=chroot "$1" sh -c "apt-get clean && {download} && useradd owner"',
        *(RELEASE, draft, guests_sources),
    )
    draft.rename(ROOT)


def build_disk(disk):
    if not ROOT.exists():
        build_root()
    guests_python = (ROOT / "usr/bin/python3").readlink().name.removeprefix("python")
    run(
        *(sys.executable, "-m", "pip", "download", "--quiet", "--dest", ROOT / "wheels"),
        *("--python-version", guests_python, "--only-binary", ":all:"),
        *("--constraint", PROJECT / "constraints.txt", f"{PROJECT}[evdev,office]", "hatchling"),
    )
    shutil.rmtree(ROOT / "checkout", ignore_errors=True)
    unwanted = shutil.ignore_patterns(".*", "build", "__pycache__")
    shutil.copytree(PROJECT, ROOT / "checkout", ignore=unwanted)
    unpack_release_1(ROOT / "release-1")
    shutil.copy(Path(__file__).with_name("agent.py"), ROOT / "root")
    for name, text in {
        "etc/pip.conf": "[global]\nno-index = true\nfind-links = /wheels\n",
        "etc/sudoers.d/owner": "owner ALL=(ALL) NOPASSWD: ALL\n",
        "etc/fstab": "/dev/vda / ext4 defaults 0 0\n",
        "usr/lib/systemd/journald.conf.d/40-as-on-a-pi.conf": "[Journal]\nStorage=volatile\n",
        "etc/hostname": "guest\n",
        "etc/hosts": "127.0.0.1 localhost guest\n",
        "etc/systemd/system/agent.service": AGENT_UNIT,
        "etc/systemd/system/multi-user.target.d/agent.conf": "[Unit]\nWants=agent.service\n",
    }.items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_text(text)
    run("mke2fs", "-q", "-F", "-t", "ext4", "-d", ROOT, disk, "3G")

#!/usr/bin/env bash
# Undo the installation and the lock-down. The ledger stays, with a copy of the settings.
set -euo pipefail
cd "$(dirname "$0")"
source places.sh

for unit in lottery-kiosk.service media-kiosk.mount; do
    systemctl disable --now --quiet $unit 2>/dev/null || true
done
if [ -e "$SAVED_SYSCTL" ]; then
    { read -r printk && echo "$printk" >/proc/sys/kernel/printk &&
        read -r sysrq && echo "$sysrq" >/proc/sys/kernel/sysrq; } <"$SAVED_SYSCTL" || true
    systemctl unmask --quiet ctrl-alt-del.target
fi
remove_release lottery-kiosk
reload_system

setfont -C /dev/tty1 -R 2>/dev/null || true
systemctl start getty@tty1.service # which also gives the console its keyboard back
echo "Uninstalled. The ledger is still in $STATE_DIR."

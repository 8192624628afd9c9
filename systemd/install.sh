#!/usr/bin/env bash
# Install or upgrade the kiosk. An upgrade keeps the settings and the ledger.
set -euo pipefail
umask 022
cd "$(dirname "$0")"
source places.sh

warn_of_lock_down() {
    echo "This locks the console: no keyboard will reach a login prompt any more."
    echo "The way in is then SSH. Make sure that you can log in that way."
    systemctl is-enabled --quiet ssh.service ssh.socket 2>/dev/null ||
        echo "SSH does not seem to be enabled on this machine."
    if [ -t 0 ] && [ ! -e "$SAVED_SYSCTL" ]; then
        read -r -p "Go on? [y/N] " answer
        [[ $answer == [yY]* ]] || fail "Nothing was changed."
    fi
}

install_packages() {
    local needed=(python3-venv libusb-1.0-0 kbd console-setup-linux)
    # Elsewhere, as on a Raspberry Pi, evdev has to be compiled.
    [ "$(uname -m)" = x86_64 ] || needed+=(gcc libc6-dev python3-dev)
    # Pi OS's 32-bit wheel of Pillow uses the system's image libraries, as Debian's own package does.
    [ "$(getconf LONG_BIT)" = 64 ] || needed+=(python3-pil libopenjp2-7 libyaml-0-2)
    install_missing "${needed[@]}"
}

install_settings() {
    [ ! -e "$SETTINGS" ] || return 0
    mkdir -p "$(dirname "$SETTINGS")"
    if [ -e "$SAVED_SETTINGS" ]; then
        cp "$SAVED_SETTINGS" "$SETTINGS"
    else
        sed -f first-settings.sed ../config/kiosk.toml >"$SETTINGS"
    fi
}

rehearse_release() {
    ./rehearse "$release" "$SETTINGS" ||
        fail "The new release does not start, so it was not installed and nothing was locked."
    # This rehearses any upgrade of the ledger, which the new service makes when it starts.
    "$release/bin/kiosk" --config "$SETTINGS" preview 1 >/dev/null ||
        fail "The new release can't use the settings or the ledger, so it was not installed."
}

install_helpers() {
    install -m 755 prepare-console allow-network "$HOME_DIR"
    install -m 644 joined.conf "$HOME_DIR"
    "$HOME_DIR/allow-network"
}

lock_down() {
    if [ ! -e "$SAVED_SYSCTL" ]; then
        cat /proc/sys/kernel/{printk,sysrq} >"$SAVED_SYSCTL" || true # a kernel may lack SysRq
    fi
    /usr/lib/systemd/systemd-sysctl "${SYSTEM_FILES[lockdown/sysctl.conf]}"
    systemctl mask --quiet --force ctrl-alt-del.target
    reload_system
    journalctl --flush # or the log stays in memory until the next boot
    udevadm trigger --subsystem-match=usb --attr-match=idVendor=04b8
    udevadm trigger --subsystem-match=usbmisc
}

warn_of_lock_down
install_packages
build_release evdev
install_settings
rehearse_release
switch_to_release lottery-kiosk
install_helpers
lock_down
systemctl enable --quiet lottery-kiosk.service
sync
echo "Installed. Name your printer in $SETTINGS; \`sudo kiosk doctor\` lists likely ones."
echo "After a change there, run \`sudo systemctl restart lottery-kiosk\`."
systemctl start lottery-kiosk.service # last, since it ends a login on tty1, which may be ours

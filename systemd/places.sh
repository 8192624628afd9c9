# What the installer puts where. Both scripts read this, so that they can't drift apart.
HOME_DIR=/opt/lottery-kiosk
STATE_DIR=/var/lib/lottery-kiosk
SETTINGS=/etc/lottery-kiosk/kiosk.toml
SAVED_SETTINGS=$STATE_DIR/kiosk.toml.saved
SAVED_SYSCTL=$HOME_DIR/sysctl.saved

declare -A SYSTEM_FILES=(
    [lottery-kiosk.service]=/etc/systemd/system/lottery-kiosk.service
    [media-kiosk.mount]=/etc/systemd/system/media-kiosk.mount
    [sysusers.conf]=/etc/sysusers.d/lottery-kiosk.conf
    [udev.rules]=/etc/udev/rules.d/99-lottery-kiosk.rules
    [journald.conf]=/etc/systemd/journald.conf.d/lottery-kiosk.conf
    [lockdown/sysctl.conf]=/etc/sysctl.d/99-zz-lottery-kiosk.conf
    [lockdown/logind.conf]=/etc/systemd/logind.conf.d/lottery-kiosk.conf
    [lockdown/system.conf]=/etc/systemd/system.conf.d/lottery-kiosk.conf
)

reload_system() {
    systemctl daemon-reload
    systemctl try-restart systemd-logind.service systemd-journald.service
    udevadm control --reload
}

source release.sh

# What the office's installer puts where.
HOME_DIR=/opt/lottery-office
STATE_DIR=/var/lib/lottery-office
SETTINGS=/etc/lottery-office/office.toml
SAVED_SETTINGS=$STATE_DIR/office.toml.saved

declare -A SYSTEM_FILES=(
    [office/lottery-office.service]=/etc/systemd/system/lottery-office.service
    [office/sysusers.conf]=/etc/sysusers.d/lottery-office.conf
)
source release.sh

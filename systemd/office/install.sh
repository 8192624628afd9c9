#!/usr/bin/env bash
# Install or upgrade the office, alone or beside a kiosk. It locks nothing down.
set -euo pipefail
umask 022
cd "$(dirname "$0")/.."
source office/places.sh

install_missing python3-venv
build_release office
if [ ! -e "$SETTINGS" ]; then
    [ -e "$SAVED_SETTINGS" ] && first=$SAVED_SETTINGS || first=office/office.toml
    install -D -m 600 "$first" "$SETTINGS" # it may hold a database's password
fi
"$release/bin/kiosk" office terminals --config "$SETTINGS" >/dev/null ||
    fail "The new release can't use the settings or the books, so it was not installed."
switch_to_release lottery-office
chgrp lottery-office "$SETTINGS"
chmod 640 "$SETTINGS"
systemctl daemon-reload
systemctl enable --quiet lottery-office.service
sync
systemctl start lottery-office.service
echo "Installed. Put the lottery's terms, and this machine's address, in $SETTINGS."
echo "After a change there, run \`sudo systemctl restart lottery-office\`."
echo "For its web pages, run \`sudo kiosk office user NAME --role manager\`."

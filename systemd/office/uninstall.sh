#!/usr/bin/env bash
# Undo the office's installation. Its books and its key stay.
set -euo pipefail
cd "$(dirname "$0")/.."
source office/places.sh

systemctl disable --now --quiet lottery-office.service 2>/dev/null || true
remove_release lottery-office
systemctl daemon-reload
echo "Uninstalled. The office's books are still in $STATE_DIR."

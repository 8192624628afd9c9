# What the two installers share. Each sets HOME_DIR first.
COMMAND=/usr/local/bin/kiosk

fail() {
    echo "$*" >&2
    exit 1
}

install_missing() {
    local missing=() package
    for package in "$@"; do
        [ "$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    if [ ${#missing[@]} != 0 ]; then
        apt-get update --quiet || true # what is already known may do
        DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
    fi
}

# With the extra $1, beside the running release, so that a failure leaves that one in place.
build_release() {
    release=$HOME_DIR/release-$(date +%s)
    trap 'rm -rf "$release"' EXIT
    /usr/bin/python3 -m venv "$release"
    "$release/bin/pip" install --quiet --disable-pip-version-check \
        --constraint ../constraints.txt "$(realpath ..)[$1]"
}

# For the service $1, whose user has the same name.
switch_to_release() {
    trap - EXIT
    systemctl stop "$1.service" 2>/dev/null || true
    ln -sfn "$release" "$HOME_DIR/venv"
    find "$HOME_DIR" -maxdepth 1 -name 'release-*' ! -path "$release" -exec rm -rf {} +
    install -D -m 755 kiosk "$COMMAND"
    for name in "${!SYSTEM_FILES[@]}"; do
        install -D -m 644 "$name" "${SYSTEM_FILES[$name]}"
    done
    systemd-sysusers "/etc/sysusers.d/$1.conf"
    install -d -m 700 "$STATE_DIR"
    chown -R -h "$1:" "$STATE_DIR"
}

# The books stay, with a copy of the settings.
remove_release() {
    if [ -d "$STATE_DIR" ]; then
        [ ! -e "$SETTINGS" ] || cp --remove-destination "$SETTINGS" "$SAVED_SETTINGS"
        chown -R -h root: "$STATE_DIR" # or a future user could inherit it with the number
    fi
    rm -rf "${SYSTEM_FILES[@]}" "$HOME_DIR" "$(dirname "$SETTINGS")" "/etc/systemd/system/$1.service.d"
    [ -e /opt/lottery-kiosk/venv ] || [ -e /opt/lottery-office/venv ] || rm -f "$COMMAND"
    if id "$1" &>/dev/null; then userdel "$1"; fi
}

[ "$(id -u)" = 0 ] || fail "This needs root: run it with sudo."
[ -d /run/systemd/system ] || fail "This needs a machine that runs systemd."

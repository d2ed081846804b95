#!/usr/bin/env bash
# Installed as /usr/local/bin/dicewatch. Under sudo, a command runs as the service's own user and
# on its data, so that it sees what the service sees and leaves no files that it cannot read.
set -u
dicewatch=/opt/dicewatch/current/bin/dicewatch

if [ "$(id -u)" != 0 ]; then
    case ${1-} in
    code | doctor)
        echo "Error: the table's data belongs to the service. Run: sudo dicewatch $*" >&2
        exit 1
        ;;
    esac
    exec "$dicewatch" "$@"
fi

# With the journal's group too, so that a bug report can hold the service's log.
groups=$({ id -G dicewatch && getent group systemd-journal | cut -d: -f3; } | xargs | tr ' ' ,)

as_service() {
    setpriv --reuid dicewatch --regid dicewatch --groups "$groups" env -u XDG_CONFIG_HOME \
        HOME=/var/lib/dicewatch DICEWATCH_DATA_DIR=/var/lib/dicewatch "$@"
}

as_service test -r "$PWD" -a -x "$PWD" || cd /tmp || exit 1
if [ "${1-}" = doctor ] && systemctl --quiet is-active dicewatch 2>/dev/null; then
    echo "Pausing the service, which holds the camera and the pins." >&2
    trap 'systemctl --no-block start dicewatch' EXIT
    systemctl stop dicewatch
fi
as_service "$dicewatch" "$@"

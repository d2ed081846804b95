#!/usr/bin/env bash
# The installer's steps for a hall: `add` sets up Mosquitto, with a password, and the hall's service.
# `show` prints what tables and screens need. `remove` undoes `add`, but keeps the password.
set -euo pipefail

HERE=$(dirname "$(readlink -f "$0")")
ROOT=${DICEWATCH_ROOT-} # empty, except in tests
LOGIN=$ROOT/etc/dicewatch/hall.env
BROKER=$ROOT/etc/mosquitto/conf.d/dicewatch.conf
PASSWORDS=$ROOT/etc/mosquitto/dicewatch.passwords
UNIT=$ROOT/etc/systemd/system/dicewatch-hall.service

booted() { [ -d "$ROOT/run/systemd/system" ]; } # false while an image is being built
password() { sed -n 's|^DICEWATCH_MQTT=mqtt://dicewatch:\(.*\)@.*|\1|p' "$LOGIN"; }

add() {
    # Made once, so that an upgrade shuts out no table.
    if [ ! -s "$LOGIN" ]; then
        local letters
        letters=$(head -c 1000 /dev/urandom | LC_ALL=C tr -dc 'a-hjkmnp-z2-9' | cut -c 1-20)
        install -D -m 600 /dev/null "$LOGIN"
        echo "DICEWATCH_MQTT=mqtt://dicewatch:$letters@127.0.0.1" >"$LOGIN"
    fi
    if [ -z "$(password)" ]; then
        echo "Error: $LOGIN has no password. Delete it, and run this again." >&2
        exit 1
    fi
    # Hashed in its file, so that the password is never on a command line.
    install -D -m 600 /dev/null "$PASSWORDS"
    echo "dicewatch:$(password)" >"$PASSWORDS"
    mosquitto_passwd -U "$PASSWORDS"
    chown mosquitto: "$PASSWORDS"
    install -D -m 644 /dev/null "$BROKER"
    cat >"$BROKER" <<END
# Written by dicewatch's installer, and again at each upgrade.
listener 1883
allow_anonymous false
password_file $PASSWORDS
max_packet_size 1048576
set_tcp_nodelay true
autosave_interval 60
END
    install -D -m 644 "$HERE/dicewatch-hall.service" "$UNIT"
    systemctl --quiet enable mosquitto.service dicewatch-hall.service
    if booted; then
        systemctl daemon-reload
        systemctl restart mosquitto.service dicewatch-hall.service
    fi
}

show() {
    dicewatch hall --codes
    echo "Put these two lines in dicewatch.toml, on each table's card:"
    echo "[mqtt]"
    echo "url = \"mqtt://dicewatch:$(password)@$(hostname -s).local\""
}

remove() {
    [ -e "$UNIT" ] || return 0
    ! booted || systemctl stop dicewatch-hall.service
    systemctl --quiet disable dicewatch-hall.service
    rm -f "$UNIT" "$BROKER" "$PASSWORDS"
    ! booted || systemctl try-restart mosquitto.service
}

case ${1-} in
add) add ;;
show) show ;;
remove) remove ;;
*) echo "Run sudo deploy/install.sh --hall, which calls this." >&2 && exit 2 ;;
esac

#!/usr/bin/env bash
# Installs or upgrades dicewatch as a service on 64-bit Raspberry Pi OS, Bookworm or Trixie.
set -euo pipefail
umask 022

HERE=$(dirname "$(readlink -f "$0")")
PROGRAM=/opt/dicewatch
CONFIG=/etc/dicewatch
DATA=/var/lib/dicewatch
COMMAND=/usr/local/bin/dicewatch
UNITS=/etc/systemd/system
PROFILE=/etc/NetworkManager/system-connections/dicewatch-hotspot.nmconnection
LOG_CONFIG=/etc/systemd/journald.conf.d/60-dicewatch.conf
BOOT=/boot/firmware
HOTSPOT_ADDRESS=10.42.0.1
SIXTY_HERTZ="BR CA CO CR CU DO EC GT HN KR MX NI PA PE PH PR SA SV TW US VE"

usage() {
    cat <<EOF
Usage: sudo deploy/install.sh [OPTION]...

Installs dicewatch, or upgrades it and keeps all games, codes and settings.

  --no-hotspot   Never start a Wi-Fi network of our own. Upgrades remember this.
  --hotspot      Undo --no-hotspot.
  --country XX   Set the Wi-Fi country, such as GB or US, if the Imager did not.
  --strip KIND   Ready the SPI port for an LED strip: ws2812, sk6812 or sk6812-rgbw.
  --hall         Also set up a broker and the hall's screen, for many tables. Upgrades remember this.
  --no-hall      Undo --hall. Its results and password are kept.
  --uninstall    Remove dicewatch, but keep $DATA and $CONFIG.
  --purge        Remove dicewatch and those too.
EOF
}

say() { echo "==> $*" >&2; }
warn() { echo "Warning: $*" >&2; }
fail() {
    echo "Error: $1" >&2
    exit "${2:-1}"
}
booted() { [ -d /run/systemd/system ]; } # false while an image is being built

read_options() {
    action=install hotspot='' country='' strip='' hall=no
    [ ! -e "$UNITS/dicewatch-hall.service" ] || hall=yes
    while (($#)); do
        case $1 in
        --hotspot) hotspot=yes ;;
        --no-hotspot) hotspot=no ;;
        --hall) hall=yes ;;
        --no-hall) hall=no ;;
        --country=* | --strip=*) set -- "$1" "${1%%=*}" "${1#*=}" "${@:2}" ;;
        --country)
            [[ ${2-} =~ ^[A-Za-z]{2}$ ]] || fail "Give --country two letters, such as GB or US." 2
            country=${2^^}
            shift
            ;;
        --strip)
            strip=${2-} strip=${strip,,}
            [[ $strip =~ ^(ws2812|sk6812|sk6812-rgbw)$ ]] ||
                fail "Give --strip one of ws2812, sk6812 and sk6812-rgbw." 2
            shift
            ;;
        --uninstall) [ "$action" = purge ] || action=uninstall ;;
        --purge) action=purge ;;
        -h | --help) usage && exit ;;
        *) fail "$1 is not an option. See deploy/install.sh --help." 2 ;;
        esac
        shift
    done
}

check_system() {
    local architecture release
    architecture=$(dpkg --print-architecture 2>/dev/null) || architecture=unknown
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    case $architecture in
    arm64 | amd64) ;;
    *) fail "This system is $architecture. Write 64-bit Raspberry Pi OS to the card." ;;
    esac
    case $release in
    bookworm | trixie) ;;
    *) fail "This system is ${release:-unknown}. dicewatch needs Bookworm or Trixie." ;;
    esac
    (($(df --output=avail -m /opt | tail -1) >= 800)) || fail "Free 800 MB on the card first."
    [ -z "$strip" ] || [ -e "$BOOT/config.txt" ] ||
        fail "--strip needs Raspberry Pi OS, and there is no $BOOT/config.txt."
}

install_packages() {
    say "Installing system packages"
    local wanted=(python3-venv python3-numpy) name
    apt-get update -qq || warn "The package lists could not be updated. Is the Pi online?"
    # These come from Raspberry Pi's own archive. Without them, a USB camera still works.
    for name in python3-picamera2 python3-gpiozero python3-lgpio; do
        if apt-cache show "$name" 2>/dev/null | grep '^Version:' >/dev/null; then
            wanted+=("$name")
        else
            warn "apt does not have $name. Is this Raspberry Pi OS?"
        fi
    done
    [ "$hotspot" = no ] || wanted+=(dnsmasq-base iw)
    [ "$hall" = no ] || wanted+=(mosquitto)
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${wanted[@]}" ||
        fail "apt could not install ${wanted[*]}. Check the network, and run this again."
}

add_user() {
    groupadd --system --force gpio
    groupadd --system --force spi
    id dicewatch >/dev/null 2>&1 ||
        useradd --system --user-group --home-dir "$DATA" --shell /usr/sbin/nologin dicewatch
    usermod --append --groups video,gpio,spi dicewatch
    install -d -m 750 -o dicewatch -g dicewatch "$DATA"
}

# Into a new folder, so that an upgrade that fails leaves the old version running.
build_program() {
    say "Installing dicewatch, which takes a few minutes"
    mkdir -p "$PROGRAM"
    venv=$(mktemp -d "$PROGRAM/venv-XXXXXX")
    trap 'rm -rf "$venv"' EXIT
    chmod 755 "$venv"
    /usr/bin/python3 -m venv --system-site-packages "$venv"
    # picamera2's compiled parts work only with the NumPy that apt installed. On Bookworm that is
    # NumPy 1, and OpenCV needs NumPy 2 from 4.12 on.
    "$venv/bin/python" -Ic '
import numpy
print(f"numpy=={numpy.__version__}")
if numpy.__version__.startswith("1."):
    print("opencv-python-headless<4.12")' >"$venv/keep.txt"
    # Trixie keeps /tmp in memory, of which a Zero 2 W has too little.
    TMPDIR=/var/tmp "$venv/bin/python" -Im pip install --quiet --no-cache-dir --prefer-binary \
        --disable-pip-version-check --no-warn-conflicts --constraint "$venv/keep.txt" "$HERE/.." ||
        fail "pip could not install dicewatch. Check the network, and run this again."
    "$venv/bin/python" -Ic 'from pi_app import acceptance; acceptance.check()' ||
        fail "The new version cannot read dice on this machine, so it was not installed."
    if /usr/bin/python3 -Ic 'import picamera2' 2>/dev/null; then
        "$venv/bin/python" -Ic 'import picamera2' ||
            fail "picamera2 does not work beside the new version, so it was not installed."
    fi
}

set_country() {
    if ! command -v raspi-config >/dev/null; then
        [ -n "$country" ] || return 0
        mkdir -p /etc/modprobe.d
        echo "options cfg80211 ieee80211_regdom=$country" >/etc/modprobe.d/wifi-country.conf
        ! booted || iw reg set "$country" || warn "The country holds from the next start."
    elif [ -n "$country" ]; then
        raspi-config nonint do_wifi_country "$country" || fail "$country is no Wi-Fi country." 2
    else
        country=$(raspi-config nonint get_wifi_country 2>/dev/null) || true
    fi
    if [ -z "$country" ] && [ "$hotspot" = yes ]; then
        warn "Wi-Fi stays off until it has a country. Run this again with, say, --country GB."
    fi
}

write_settings() {
    local settings=$CONFIG/settings.toml
    mkdir -p "$CONFIG"
    if [ ! -e "$settings" ]; then
        # Not for all to read: a stream's URL may hold a password.
        install -m 640 -g dicewatch "$HERE/../pi_app/settings.toml" "$settings"
        if [[ -n $country && $SIXTY_HERTZ == *$country* ]]; then
            sed -i 's/^mains = 50/mains = 60/' "$settings"
        fi
    fi
    chgrp dicewatch "$settings"
    [ -z "$strip" ] || add_strip "$settings"
    "$venv/bin/python" -Ic '
import sys
from pi_app import settings
try:
    settings.load(settings.INSTALLED)
except settings.SettingsError as error:
    sys.exit(str(error))' || fail "Put the settings right, and run this again."
}

add_strip() {
    "$HERE/spi.sh" "$BOOT"
    grep -qi '^\[strip\]' "$1" || printf '\n[strip]\n' >>"$1"
    sed -i -e '/^\[strip\]/I,/^\[/{/^kind *=/Id}' -e "/^\[strip\]/Ia kind = \"$strip\"" "$1"
}

# Not where the log is on disk already: our small limit would delete most of it.
keep_a_log() {
    local storage
    storage=$(systemd-analyze cat-config systemd/journald.conf | sed -n 's/^Storage=//p' | tail -1)
    case ${storage:-auto} in
    volatile) ;;
    auto) [ ! -d /var/log/journal ] || return 0 ;;
    *) return 0 ;;
    esac
    install -D -m 644 "$HERE/journald.conf" "$LOG_CONFIG"
    install -d -m 2755 -g systemd-journal /var/log/journal
    ! booted || { systemctl restart systemd-journald && journalctl --flush; } ||
        warn "The log goes to the card only from the next start."
}

choose_hotspot() {
    if [ "$hotspot" = no ]; then
        mkdir -p "$CONFIG"
        touch "$CONFIG/no-hotspot"
    elif [ "$hotspot" = yes ]; then
        rm -f "$CONFIG/no-hotspot"
    fi
    if [ -e "$CONFIG/no-hotspot" ]; then
        hotspot=no
    elif command -v nmcli >/dev/null; then
        hotspot=yes
    else
        warn "There will be no hotspot, because NetworkManager is not installed."
        hotspot=no
    fi
}

# The name and password are made once, so that a printed table card stays good.
add_hotspot() {
    local record=$CONFIG/hotspot.json name password
    if [ ! -s "$record" ]; then
        install -m 640 /dev/null "$record"
        /usr/bin/python3 -I - "$HOTSPOT_ADDRESS" >"$record" <<'EOF'
import json, secrets, sys

def word(length):
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(length))

name, password = f"dicewatch-{word(4)}", "-".join(word(4) for _ in range(3))
print(json.dumps({"format": 1, "name": name, "password": password, "address": sys.argv[1]}))
EOF
    fi
    chgrp dicewatch "$record"
    { read -r name && read -r password; } < <("$venv/bin/python" -Ic '
from pi_app.appliance import hotspot
if ours := hotspot.installed():
    print(ours.name, ours.password, sep="\n")') || fail "Delete $record, and run this again."

    install -D -m 600 /dev/null "$PROFILE"
    # Plain WPA2 on 2.4 GHz, which every Pi can offer and every phone can join.
    cat >"$PROFILE" <<EOF
[connection]
id=dicewatch-hotspot
type=wifi
autoconnect=false

[wifi]
mode=ap
band=bg
ssid=$name

[wifi-security]
key-mgmt=wpa-psk
proto=rsn
pairwise=ccmp
group=ccmp
pmf=1
psk=$password

[ipv4]
method=shared
address1=$HOTSPOT_ADDRESS/24

[ipv6]
method=disabled
EOF
    install -m 755 "$HERE/hotspot.sh" "$PROGRAM/hotspot.sh"
    install -m 644 "$HERE/dicewatch-hotspot.service" "$UNITS"
    systemctl --quiet enable dicewatch-hotspot.service
    reload_networks
}

# So that a copy of this card, in another Pi, becomes a table of its own.
allow_cloning() {
    install -m 755 "$HERE/clone.sh" "$PROGRAM/clone.sh"
    install -m 644 "$HERE/dicewatch-clone.service" "$UNITS"
    systemctl --quiet enable dicewatch-clone.service
    "$PROGRAM/clone.sh" --remember
    [ ! -d "$BOOT" ] || [ -e "$BOOT/dicewatch.toml" ] || cp "$HERE/hall-table.toml" "$BOOT/dicewatch.toml"
}

remove_hotspot() {
    remove_units dicewatch-hotspot.service
    [ -e "$PROFILE" ] || return 0
    rm -f "$PROFILE" "$PROGRAM/hotspot.sh"
    reload_networks
}

reload_networks() {
    ! booted || nmcli connection reload || warn "NetworkManager is not running."
}

remove_units() {
    local unit
    for unit; do
        [ -e "$UNITS/$unit" ] || continue
        ! booted || systemctl stop "$unit"
        rm -f "${UNITS:?}/$unit" "$UNITS/multi-user.target.wants/$unit"
    done
}

switch_over() {
    say "Starting the service"
    local old
    ! booted || systemctl stop dicewatch.service 2>/dev/null || true
    sync # a plug pulled now must not leave `current` pointing at empty files
    trap - EXIT
    ln -sfn "$venv" "$PROGRAM/current"
    install -D -m 755 "$HERE/command.sh" "$COMMAND"
    install -m 644 "$HERE"/dicewatch.service "$HERE"/dicewatch-shutdown.{path,service} "$UNITS"
    systemctl --quiet enable dicewatch.service
    sync
    if booted; then
        systemctl daemon-reload
        [ "$hotspot" = no ] || systemctl restart dicewatch-hotspot.service
        if ! systemctl start dicewatch.service; then
            journalctl --unit dicewatch --lines 15 --no-pager >&2
            fail "The service did not start. The lines above say why."
        fi
    fi
    for old in "$PROGRAM"/venv-*; do
        [ "$old" = "$venv" ] || rm -rf "$old"
    done
}

install_all() {
    check_system
    choose_hotspot
    install_packages
    set_country
    add_user
    build_program
    write_settings
    if [ "$hotspot" = yes ]; then
        add_hotspot
    else
        remove_hotspot
        rm -f "$CONFIG/hotspot.json"
    fi
    keep_a_log
    allow_cloning
    switch_over
    if [ "$hall" = yes ]; then "$HERE/hall.sh" add; else "$HERE/hall.sh" remove; fi
    say "dicewatch is installed, and starts whenever the Pi is plugged in."
    "$COMMAND" code
    echo "Settings are in $CONFIG/settings.toml. To check the parts: sudo dicewatch doctor"
    [ "$hall" = no ] || "$HERE/hall.sh" show
    [ -z "$strip" ] || say "The strip needs a restart: sudo reboot"
}

uninstall() {
    "$HERE/hall.sh" remove
    remove_units dicewatch.service dicewatch-{clone.service,shutdown.path,shutdown.service}
    remove_hotspot
    rm -rf "$PROGRAM" "$COMMAND" "$LOG_CONFIG"
    ! booted || systemctl daemon-reload
    if [ "$action" = purge ]; then
        rm -rf "$DATA" "$CONFIG" "$BOOT/dicewatch.toml"
        ! id dicewatch >/dev/null 2>&1 || userdel dicewatch
        say "dicewatch and its data are removed."
    else
        say "dicewatch is removed. $DATA and $CONFIG are kept: --purge deletes them."
    fi
}

read_options "$@"
[ "$(id -u)" = 0 ] || fail "Run this with sudo."
if [ "$action" = install ]; then install_all; else uninstall; fi

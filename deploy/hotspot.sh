#!/usr/bin/env bash
# Starts the hotspot whenever the Pi has been without Wi-Fi for a while. Runs for ever.
set -u
export LC_ALL=C.UTF-8 # English, and with the accents in the names of networks

HOTSPOT=dicewatch-hotspot # the NetworkManager profile that install.sh writes
TICK=10                   # seconds, as are the next three
PATIENCE=30               # for a known network to appear
JOINING=90                # for one that has appeared to let us in
LONGEST_WAIT=640          # with no phone on the hotspot, before another look for known networks

known_networks() {
    local uuid name
    while IFS=: read -r _ uuid name; do
        [ "$name" = "$HOTSPOT" ] ||
            nmcli --escape no --get-values 802-11-wireless.ssid connection show uuid "$uuid"
    done < <(nmcli --terse --fields TYPE,UUID,NAME connection show | grep '^802-11-wireless:')
}

# The hotspot stays up during the scan. iw writes odd bytes as \xNN, which %b turns back.
sees_a_known_network() {
    local known ssid
    mapfile -t known < <(known_networks)
    ((${#known[@]})) || return 1
    for ssid in "${known[@]}"; do
        # Asked for by name, so that a hidden network answers too.
        printf '%b\n' "$(iw dev "$1" scan ap-force ssid "$ssid" | sed -n 's/^\tSSID: //p')" |
            grep -qxF -- "$ssid" && return 0
    done
    return 1
}

has_phones() {
    local stations
    # If that cannot be told, never pull the network from under a game.
    stations=$(iw dev "$1" station dump) || return 0
    [ -n "$stations" ]
}

# Which channels are lawful depends on it. The first line is the system's, and 00 means none.
has_country() {
    local rules
    rules=$(iw reg get | grep -m 1 '^country')
    [[ $rules =~ ^country\ [A-Z]{2} ]]
}

offline=0 unused=0 wait=$TICK
while sleep "$TICK"; do
    IFS=: read -r _ device state profile < <(
        nmcli --terse --fields TYPE,DEVICE,STATE,CONNECTION device status | grep '^wifi:'
    ) || continue

    if [ "$profile" = "$HOTSPOT" ]; then
        offline=0
        if has_phones "$device"; then unused=0; else unused=$((unused + TICK)); fi
        # Phones are counted again, since one may have joined during the scan.
        if ((unused >= wait)) && sees_a_known_network "$device" && ! has_phones "$device"; then
            echo "Nobody is on the hotspot, and a known network is in reach."
            nmcli connection down "$HOTSPOT"
            # If it will not let us in, the hotspot must stay up long enough to be found.
            unused=0 wait=$((wait * 4 > LONGEST_WAIT ? LONGEST_WAIT : wait * 4))
        fi
    elif [[ $state == connected* || $state == unavailable || $state == unmanaged ]]; then
        wait=$TICK
        offline=0 # the last two: the owner has switched the radio off, or has another use for it
    else
        offline=$((offline + TICK)) unused=0
        limit=$PATIENCE
        [[ $state == connecting* ]] && limit=$JOINING
        ((offline >= limit)) || continue
        if has_country; then
            echo "No known Wi-Fi. Starting the hotspot."
            nmcli connection up "$HOTSPOT" ifname "$device"
        elif ((offline == limit)); then
            echo "No hotspot until Wi-Fi has a country. Run the installer with, say, --country GB."
        fi
    fi
done

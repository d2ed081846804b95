#!/usr/bin/env bash
# Starts the hotspot whenever the Pi has been without Wi-Fi for a while. Runs for ever.
set -u
export LC_ALL=C

HOTSPOT=dicewatch-hotspot # the NetworkManager profile that install.sh writes
TICK=10                   # seconds, as are the next three
PATIENCE=30               # for a known network to appear
JOINING=90                # for one that has appeared to let us in
UNUSED=600                # with no phone on the hotspot, before known networks get another try

knows_other_networks() {
    nmcli --terse --fields TYPE,NAME connection show |
        grep '^802-11-wireless:' | grep -qv ":$HOTSPOT\$"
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

offline=0 unused=0
while sleep "$TICK"; do
    IFS=: read -r _ device state profile < <(
        nmcli --terse --fields TYPE,DEVICE,STATE,CONNECTION device status | grep '^wifi:'
    ) || continue

    if [ "$profile" = "$HOTSPOT" ]; then
        offline=0
        if has_phones "$device"; then unused=0; else unused=$((unused + TICK)); fi
        if ((unused >= UNUSED)) && knows_other_networks; then
            echo "Nobody is on the hotspot. Looking for a known network."
            nmcli connection down "$HOTSPOT"
            unused=0
        fi
    elif [[ $state == connected* || $state == unavailable || $state == unmanaged ]]; then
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

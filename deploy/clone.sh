#!/usr/bin/env bash
# Runs at every start, before the network and the table. If the card is now in another Pi, it is a
# clone, and gets its own id, codes and hotspot name. With --remember, it only notes the Pi.
set -euo pipefail

ROOT=${DICEWATCH_ROOT-} # empty, except in tests
SERIAL=$ROOT/sys/firmware/devicetree/base/serial-number
REMEMBERED=$ROOT/etc/dicewatch/serial
HOTSPOT=$ROOT/etc/dicewatch/hotspot.json
PROFILE=$ROOT/etc/NetworkManager/system-connections/dicewatch-hotspot.nmconnection
DATA=$ROOT/var/lib/dicewatch

[ -r "$SERIAL" ] || exit 0 # not a Pi
serial=$(tr -d '\0' <"$SERIAL")
if [ -s "$REMEMBERED" ]; then
    [ "${1-}" != --remember ] && [ "$(<"$REMEMBERED")" != "$serial" ] || exit 0
fi

if [ "${1-}" != --remember ]; then
    echo "This card is in a new Pi. It gets its own id, codes and hotspot name."
    # The table and the hall make these afresh when they are missing.
    rm -f "$DATA"/{table.json,codes.json,https.pem,hall/codes.json}
    if [ -e "$HOTSPOT" ] && [ -e "$PROFILE" ]; then
        # The password stays: with no screen or terminal, nobody could learn a new one.
        name=dicewatch-$(head -c 1000 /dev/urandom | LC_ALL=C tr -dc 'a-hjkmnp-z2-9' | cut -c 1-4)
        sed -i -E "s/\"name\": *\"[^\"]*\"/\"name\": \"$name\"/" "$HOTSPOT"
        sed -i "s/^ssid=.*/ssid=$name/" "$PROFILE"
    fi
    sync # first, so that a plug pulled now only makes it all happen again
fi
echo "$serial" >"$REMEMBERED"
sync "$REMEMBERED"

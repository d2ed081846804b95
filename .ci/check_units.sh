#!/usr/bin/env bash
# Has systemd check deploy's units, in a scratch root that holds just what they refer to.
set -euo pipefail
cd "$(dirname "$0")/../deploy"

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
mkdir -p "$root"/{etc/systemd/system,usr/lib/systemd}
cp -a /lib/systemd/system "$root/usr/lib/systemd"
ln -s usr/lib "$root/lib"
cp ./*.service ./*.path "$root/etc/systemd/system"
for program in opt/dicewatch/{current/bin/dicewatch,hotspot.sh,clone.sh} usr/bin/{rm,sleep,systemctl}; do
    install -D /dev/null "$root/$program"
done

# An unknown key is only a warning, so any output at all is a failure.
if ! said=$(systemd-analyze verify --root="$root" --recursive-errors=no --man=no \
    dicewatch*.service dicewatch*.path 2>&1) || [ -n "$said" ]; then
    echo "$said" >&2
    exit 1
fi
# Exposure runs from 0, for the most confined, to 100.
systemd-analyze security --offline=yes --threshold=30 dicewatch.service | tail -1

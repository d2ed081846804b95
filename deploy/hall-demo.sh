#!/usr/bin/env bash
# For `make hall`: installs Mosquitto if it is missing.
set -euo pipefail

! PATH=$PATH:/usr/sbin:/usr/local/sbin:/opt/homebrew/sbin command -v mosquitto >/dev/null || exit 0
echo "The hall needs Mosquitto, an MQTT broker. Installing it." >&2
if command -v apt-get >/dev/null; then
    as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends mosquitto
elif command -v brew >/dev/null; then
    brew install mosquitto
else
    echo "Error: install mosquitto with your system's package manager, and run this again." >&2
    exit 1
fi

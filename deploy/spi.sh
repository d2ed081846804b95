#!/usr/bin/env bash
# Readies the SPI port for an LED strip, in the boot folder that is given. Safe to run again.
set -euo pipefail
config=$1/config.txt cmdline=$1/cmdline.txt
MARK="# dicewatch's LED strip"

# Before the Pi 5, the SPI clock follows the core's, which must therefore hold still.
grep -qxF "$MARK" "$config" || cat >>"$config" <<END

$MARK
[all]
dtparam=spi=on
[pi4]
core_freq=500
core_freq_min=500
[pi02]
core_freq=400
core_freq_min=400
[all]
END
# The usual 4096 bytes hold only 152 pixels. The kernel reads just the file's first line.
grep -q 'spidev\.bufsiz=' "$cmdline" || sed -i '1s/[[:space:]]*$/ spidev.bufsiz=32768/' "$cmdline"

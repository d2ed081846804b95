#!/usr/bin/env bash
# Builds the virtual machine that `make test-machine` boots: Debian Trixie with the released
# dicewatch on it, and a second disk with this copy's wheels. Only this script uses the network.
set -euo pipefail

PROJECT=$(realpath "$(dirname "$(readlink -f "$0")")/../..")
MACHINE=$(realpath -m "${MACHINE:-$PROJECT/build/machine}")
RELEASED=49887f2
PICAMERA2=0.3.31
PACKAGES=(
    linux-image-amd64 tiny-initramfs-core kmod systemd-sysv udev dbus qemu-guest-agent
    network-manager wpasupplicant wireless-regdb dnsmasq-base iw iproute2 nftables udhcpc mosquitto
    ca-certificates curl passwd python3-venv python3-pip python3-numpy python3-gpiozero
    python3-libcamera python3-prctl python3-piexif python3-libarchive-c
    gcc libc6-dev python3-dev # for PiDNG, which picamera2 imports and which has no wheel
)

fail() {
    echo "Error: $*" >&2
    exit 1
}

inside() {
    env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LANG=C.UTF-8 \
        PIP_CERT=/host-certificates.crt PIP_ROOT_USER_ACTION=ignore PIP_USE_PEP517=1 \
        unshare --pid --fork --mount-proc --root="$root" "$@"
}

bootstrap() {
    [ ! -d "$root" ] || return 0
    rm -rf "$root.new"
    mmdebstrap --mode=root --variant=apt --architectures=amd64 --include="${PACKAGES[*]}" \
        --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt='path-exclude=/usr/share/doc/*' \
        --dpkgopt='path-exclude=/usr/share/man/*' --aptopt='Acquire::Languages "none"' \
        trixie "$root.new"
    mv "$root.new" "$root"
}

build_disk() {
    [ ! -e "$MACHINE/released.img" ] || return 0
    cp /etc/resolv.conf /etc/hosts "$root/etc"
    cp /etc/ssl/certs/ca-certificates.crt "$root/host-certificates.crt"
    # Debian has no picamera2. Raspberry Pi OS has it in the system's Python, so it goes there.
    local pip=(inside pip install --quiet --no-cache-dir --break-system-packages)
    "${pip[@]}" PiDNG av jsonschema pillow simplejpeg tqdm videodev2
    "${pip[@]}" --no-deps "picamera2==$PICAMERA2"

    mkdir -p "$root/released" "$root/source"
    git -C "$PROJECT" archive "$RELEASED" | tar -C "$root/released" -x
    inside /released/deploy/install.sh >/dev/null

    local kernel
    kernel=$(ls "$root/usr/lib/modules")
    inside mktirfs -o /boot/initrd -m no -M no \
        --include-modules=virtio_blk,crc32c_generic,ext4 "$kernel"
    cp "$root/boot/vmlinuz-$kernel" "$MACHINE/kernel"
    cp "$root/boot/initrd" "$MACHINE/initrd"

    echo dicepi >"$root/etc/hostname"
    echo '127.0.0.1 localhost dicepi' >"$root/etc/hosts"
    inside systemd-machine-id-setup
    printf '%s\n' '/dev/vda / ext4 noatime 0 0' '/dev/vdb /source ext4 ro 0 0' >"$root/etc/fstab"
    # As on Raspberry Pi OS: the log is in memory, and cameras' buffers are the video group's.
    printf '[Journal]\nStorage=volatile\n' |
        install -D -m 644 /dev/stdin "$root/usr/lib/systemd/journald.conf.d/40-rpi-volatile-storage.conf"
    echo 'SUBSYSTEM=="dma_heap", GROUP="video", MODE="0660", SYMLINK+="dma_heap/vidbuf_cached"' \
        >"$root/etc/udev/rules.d/dma-heap.rules"
    inside systemctl --quiet mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer \
        fstrim.timer getty.target NetworkManager-wait-online.service
    mke2fs -q -t ext4 -E lazy_itable_init=0,lazy_journal_init=0 -d "$root" "$MACHINE/new.img" 5G
    mv "$MACHINE/new.img" "$MACHINE/released.img"
}

# What pip would download for this copy, and the tool that builds it.
fetch_wheels() {
    ! cmp -s "$PROJECT/pyproject.toml" "$root/wheels/pyproject.toml" || return 0
    local wanted
    mapfile -t wanted < <(inside python3 -c '
import sys, tomllib
project = tomllib.load(sys.stdin.buffer)
print(*project["project"]["dependencies"], *project["build-system"]["requires"], sep="\n")' \
        <"$PROJECT/pyproject.toml")
    inside pip wheel --quiet --prefer-binary --wheel-dir /wheels "${wanted[@]}"
    cp "$PROJECT/pyproject.toml" "$root/wheels"
}

[ "$(id -u)" = 0 ] || fail "Run this with sudo."
{ command -v mmdebstrap && command -v qemu-system-x86_64 && command -v qemu-img; } >/dev/null ||
    fail "Run: apt install mmdebstrap qemu-system-x86 qemu-utils"
root=$MACHINE/root
mkdir -p "$MACHINE"
bootstrap
build_disk
fetch_wheels

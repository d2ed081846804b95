#!/usr/bin/env bash
# Builds arm64 Debian roots, upgrades the last release to this copy in each, and reads a photo on
# emulated Pi CPUs.
set -euo pipefail

usage() {
    cat <<EOF
Usage: sudo deploy/emulate.sh PHOTO "VALUES" [RELEASE]...

VALUES are the dice in PHOTO as "dicewatch read" prints them, such as "1 3 6 d12:10".
The releases are bookworm and trixie.
Needs mmdebstrap, qemu-user-static, Linux 6.7 or newer, a network and 3 GB in build/emulation, or
in \$ROOTS. All of it runs in namespaces of its own, so this machine's set-up is not changed.
With ARCH=amd64 on a PC, nothing is emulated: that is a quick way to try a change to the installer.
EOF
}

SCRIPT=$(readlink -f "$0")
PROJECT=$(dirname "$(dirname "$SCRIPT")")
ROOTS=$(realpath -m "${ROOTS:-$PROJECT/build/emulation}")
ARCH=${ARCH:-arm64}
RELEASED=49887f2

say() { echo "== $*"; }
fail() {
    echo "Error: $*" >&2
    exit 1
}

# A user namespace has its own table of emulators. All users are mapped, since apt needs several.
run_again_in_namespaces() {
    # shellcheck disable=SC2016
    IN_NAMESPACES=1 unshare --user bash -c '
        until [ "$(id -u)" = 0 ]; do sleep 0.1; done
        exec unshare --mount --uts --pid --kill-child --mount-proc "$@"' - "$SCRIPT" "$@" &
    local child=$!
    trap 'kill -KILL "$child" 2>/dev/null' INT TERM
    while [ "/proc/$child/ns/user" -ef /proc/self/ns/user ]; do sleep 0.1; done
    echo "0 0 65536" >"/proc/$child/gid_map"
    echo "0 0 65536" >"/proc/$child/uid_map"
    wait "$child"
}

register_emulator() {
    mount -t binfmt_misc binfmt_misc /proc/sys/fs/binfmt_misc ||
        fail "This kernel gives a namespace no emulators of its own. Use Linux 6.7 or newer."
    cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
    export QEMU_CPU=cortex-a72
}

# What Raspberry Pi OS Lite has before the installer runs, as far as the installer cares.
build_base() {
    [ ! -d "$base" ] || return 0
    rm -rf "$base.new"
    mmdebstrap --mode=root --variant=apt --architectures="$ARCH" --skip=check/qemu \
        --include=ca-certificates,network-manager,passwd,python3,systemd \
        --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' \
        --dpkgopt='path-exclude=/usr/share/doc/*' --aptopt='Acquire::Languages "none"' \
        "$release" "$base.new"
    mv "$base.new" "$base"
}

prepare_root() {
    rm -rf "$root"
    cp -a "$base" "$root"
    mkdir "$root/source" "$root/released"
    git -C "$PROJECT" archive "$RELEASED" | tar -C "$root/released" -x
    tar -C "$PROJECT" --exclude=__pycache__ -c deploy dicewatch pi_app rules vision pyproject.toml \
        README.md LICENSE | tar -C "$root/source" -x
    install -m 644 "$photo" "$root/photo"
    cp --remove-destination /etc/resolv.conf /etc/hosts "$root/etc"
    cp /etc/ssl/certs/ca-certificates.crt "$root/host-certificates.crt"
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
    mount -t proc proc "$root/proc"
    local device
    for device in null zero random urandom; do
        touch "$root/dev/$device"
        mount --bind "/dev/$device" "$root/dev/$device"
    done
    ln -sfn /proc/self/fd "$root/dev/fd"
    mkdir -p "$root/sys/devices/system/cpu"
    echo 0 | tee "$root"/sys/devices/system/cpu/{possible,present} >/dev/null
    if [ "$ARCH" != "$(dpkg --print-architecture)" ]; then
        become cortex-a72
        mount --bind "$root/cpuinfo" "$root/proc/cpuinfo"
    fi
}

# ONNX Runtime chooses its code by /proc/cpuinfo, and crashes on a PC's.
become() {
    local -A parts=([cortex-a72]=0xd08 [cortex-a53]=0xd03) # a Pi 4's and a Zero 2 W's
    export QEMU_CPU=$1
    printf '%s\t: %s\n' processor 0 Features "fp asimd evtstrm crc32 cpuid" \
        "CPU implementer" 0x41 "CPU architecture" 8 "CPU variant" 0x0 "CPU part" "${parts[$1]}" \
        "CPU revision" 3 >"$root/cpuinfo"
}

# pip compiles nothing ahead, which would double the time under emulation.
inside() {
    env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LANG=C.UTF-8 \
        PIP_CERT=/host-certificates.crt PIP_COMPILE=0 QEMU_CPU="${QEMU_CPU-}" chroot "$root" "$@"
}

check_installation() {
    inside /opt/dicewatch/current/bin/python -c '
import cv2, numpy, onnxruntime, platform
print(platform.machine(), "Python", platform.python_version(), "NumPy", numpy.__version__,
      "OpenCV", cv2.__version__, "ONNX Runtime", onnxruntime.__version__)
assert numpy.__file__.startswith("/usr/lib/"), "pip replaced the NumPy that picamera2 needs"'
    inside systemctl is-enabled dicewatch dicewatch-hotspot
    inside nmcli --offline connection modify connection.autoconnect no \
        <"$root/etc/NetworkManager/system-connections/dicewatch-hotspot.nmconnection" |
        grep -x mode=ap || fail "NetworkManager refuses the hotspot's profile."
}

read_photo() {
    local cpu read
    for cpu in cortex-a72 cortex-a53; do
        become "$cpu"
        read=$(inside dicewatch read /photo)
        say "$release, $cpu: $read"
        [[ $read =~ ^"/photo: $values (total "[0-9]+")"$ ]] || fail "That should be $values."
    done
}

kept() { (cd "$root" && find etc/dicewatch var/lib/dicewatch -type f | sort | xargs sha256sum); }

upgrade() {
    local before
    inside /released/deploy/install.sh >/dev/null
    sed -i 's/^port = .*/port = 8080/' "$root/etc/dicewatch/settings.toml"
    before=$(kept)
    inside /source/deploy/install.sh | grep -F :8080 || fail "The upgrade failed."
    [ "$(kept)" = "$before" ] || fail "The upgrade changed the data or the settings."
}

check_removal() {
    local before left
    before=$(kept)
    inside /source/deploy/install.sh --uninstall
    [ "$(kept)" = "$before" ] || fail "Uninstalling changed the data or the settings."
    inside /source/deploy/install.sh --purge
    left=$(find "$root"/{etc,opt,usr/local,var/lib} -name '*dicewatch*')
    [ -z "$left" ] || fail "--purge left $left"
}

if (($# < 2)); then usage >&2 && exit 2; fi
photo=$1 values=$2 releases=("${@:3}")
((${#releases[@]})) || releases=(bookworm trixie)
[ -f "$photo" ] || fail "$photo: no such photo."
[ "$(id -u)" = 0 ] || fail "Run this with sudo."
{ command -v mmdebstrap && command -v qemu-aarch64-static; } >/dev/null ||
    fail "Run: apt install mmdebstrap qemu-user-static"
if [ -z "${IN_NAMESPACES-}" ]; then
    run_again_in_namespaces "$@"
    exit
fi

[ "$ARCH" = "$(dpkg --print-architecture)" ] || register_emulator
mkdir -p "$ROOTS"
for release in "${releases[@]}"; do
    [[ $release =~ ^[a-z]+$ ]] || fail "$release is not the name of a release."
    base=$ROOTS/$release-$ARCH-base root=$ROOTS/$release-$ARCH
    say "$release: building the root"
    build_base
    prepare_root
    say "$release: installing the last release, and upgrading it"
    upgrade
    check_installation
    read_photo
    say "$release: removing"
    check_removal
    say "$release: passed"
done

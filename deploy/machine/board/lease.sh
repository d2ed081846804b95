#!/bin/sh
# For udhcpc, which sets these variables: take the address that the hotspot gives.
# shellcheck disable=SC2154
[ "$1" != bound ] || ip address add "$ip/$mask" dev "$interface"

"""The links that carry the codes, and their QR codes for a terminal or a page."""

import io
import ipaddress
import re

import ifaddr
import segno

from pi_app.access import Access, Role

EVERYWHERE = ("0.0.0.0", "::")
# Linux and macOS have short names for adapters, and Windows describes them.
NOT_FOR_PHONES = re.compile(
    r"^(docker|br-|veth|virbr|vmnet|vboxnet|u?tun|tap|wg|zt)"
    r"|hyper-v|virtualbox|vmware|vpn|tailscale|wireguard|wintun|zerotier",
    re.IGNORECASE,
)


def site(host: str, port: int) -> str:
    """Where a phone finds a server that listens on `host`. By number: some cannot find names."""
    if host in EVERYWHERE:
        host = network_address() or "127.0.0.1"
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def link(site: str, access: Access, role: Role = Role.PLAYER, path: str = "/") -> str:
    return f"{site}{path}?code={access.code(role)}"


def qr_svg(text: str) -> str:
    drawn = io.BytesIO()
    _qr(text).save(drawn, kind="svg", xmldecl=False, omitsize=True, light="#fff")
    return drawn.getvalue().decode()


def welcome(access: Access, host: str, port: int) -> str:
    """For the terminal: a QR code and all three codes. A new table's QR code is the owner's."""
    address = site(host, port)
    drawn = io.StringIO()
    scanned = link(address, access, Role.PLAYER if access.owned else Role.OWNER)
    _qr(scanned).terminal(drawn, compact=True, border=2)
    # White on black whatever the terminal's own colours: many phones cannot read a negative.
    lines = [f"\x1b[97;40m{line}\x1b[0m" for line in drawn.getvalue().splitlines()]
    if not access.owned:
        lines.append(f"Scan to set the table up as its owner, or open {scanned}")
    joining = "Scan to join, or open" if access.owned else "Players open"
    return "\n".join(
        [
            *lines,
            f"{joining} {link(address, access)}",
            f"View only, for a TV:  {link(address, access, Role.VIEWER, '/tv')}",
            f"The owner's code, for set-up and the printed card: {access.code(Role.OWNER)}",
        ]
    )


def _qr(text: str) -> segno.QRCode:
    return segno.make_qr(text, error="m")


def network_address() -> str | None:
    found = [
        (address.is_link_local, bool(NOT_FOR_PHONES.search(adapter.nice_name)), str(address))
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        if each.is_IPv4 and not (address := ipaddress.ip_address(str(each.ip))).is_loopback
    ]
    return min(found, key=lambda each: each[:2])[2] if found else None

"""The codes themselves: keeping them, guessing them, and the button's way in."""

import json
import re
import stat

import cv2
import ifaddr
import numpy as np
import pytest

from pi_app.access import (
    MOST_GUESSES,
    MOST_GUESSES_EACH,
    Access,
    AccessError,
    Role,
    TooManyGuesses,
    links,
)


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def access(tmp_path, clock):
    return Access(tmp_path, clock=clock)


def codes(access):
    return [access.code(role) for role in Role]


def test_codes_differ_last_and_are_private(access, tmp_path):
    assert len(set(codes(access) + codes(Access(tmp_path / "other")))) == 6
    assert codes(Access(tmp_path)) == codes(access)
    assert stat.S_IMODE((tmp_path / "codes.json").stat().st_mode) == 0o600


@pytest.mark.parametrize("role", Role)
def test_a_code_is_read_however_it_is_typed(access, role):
    code = access.code(role)
    for typed in (code, code.lower(), code.replace("-", ""), f" {code.replace('-', ' – ')}\n"):
        assert access.check(typed, "phone") is role


def test_a_new_table_code_from_another_process_shuts_out_all_but_the_owner(access, tmp_path):
    old, tickets = access.code(Role.PLAYER), [access.ticket(role) for role in Role]
    Access(tmp_path).change(Role.PLAYER)
    assert access.check(old, "phone") is None
    assert list(map(access.holder_of, tickets)) == [None, None, Role.OWNER]


def test_after_a_few_wrong_tries_even_the_right_code_waits(access, clock):
    for _ in range(MOST_GUESSES_EACH):
        assert access.check("wrong", "guesser") is None
    clock.now = 45
    with pytest.raises(TooManyGuesses, match="15 seconds"):
        access.check(access.code(Role.PLAYER), "guesser")
    assert access.check(access.code(Role.PLAYER), "friend") is Role.PLAYER
    clock.now = 60
    assert access.check(access.code(Role.PLAYER), "guesser") is Role.PLAYER


def test_many_addresses_share_one_limit_which_spares_tickets_and_the_button(access):
    for address in range(MOST_GUESSES):
        access.check("wrong", str(address))
    with pytest.raises(TooManyGuesses):
        access.check("wrong", "another")
    assert access.holder_of(access.ticket(Role.PLAYER)) is Role.PLAYER
    access.let_next_in()
    assert access.knock("friend")


def test_the_button_lets_in_one_phone_within_a_minute(access, clock):
    access.note_owner()
    assert access.knock("early") is None
    access.let_next_in()
    assert [access.knock("first"), access.knock("second")] == [Role.PLAYER, None]
    access.let_next_in()
    clock.now = 60
    assert access.knock("late") is None


def test_the_button_makes_an_owner_only_of_a_table_that_has_none(access, tmp_path):
    access.let_next_in()
    assert access.knock("first") is Role.OWNER
    restarted = Access(tmp_path)
    restarted.let_next_in()
    assert restarted.knock("second") is Role.PLAYER


def test_nobody_can_lie_in_wait_for_the_button(access):
    for _ in range(MOST_GUESSES_EACH):
        access.knock("lurker")
    access.let_next_in()
    with pytest.raises(TooManyGuesses):
        access.knock("lurker")
    assert access.knock("friend")


@pytest.mark.parametrize("spoil", [b"", b"\xff", b"[]", b'{"format": 1}', {"owner": ""}])
def test_a_spoilt_file_never_opens_the_table(access, tmp_path, spoil):
    file, before = tmp_path / "codes.json", codes(access)
    if isinstance(spoil, dict):
        spoil = json.dumps(json.loads(file.read_bytes()) | spoil).encode()
    file.write_bytes(spoil)
    assert codes(access) == before
    restarted = Access(tmp_path)
    assert restarted.check("", "phone") is None and restarted.holder_of("") is None
    restarted.let_next_in()
    assert restarted.knock("phone") is Role.PLAYER


def test_a_newer_file_is_left_alone(tmp_path):
    (tmp_path / "codes.json").write_text('{"format": 99}')
    with pytest.raises(AccessError, match="newer"):
        Access(tmp_path)
    assert (tmp_path / "codes.json").read_text() == '{"format": 99}'


@pytest.mark.parametrize("role", [Role.OWNER, Role.PLAYER])
def test_the_terminals_qr_code_is_the_owners_until_the_table_has_one(access, role):
    if role is Role.PLAYER:
        access.note_owner()
    welcome = links.welcome(access, "fd00::7", 8000)
    halves = {" ": (0, 0), "▀": (255, 0), "▄": (0, 255), "█": (255, 255)}
    lines = [[halves[cell] for cell in line] for line in re.findall("40m(.*)\x1b", welcome)]
    screen = np.uint8(lines).transpose(0, 2, 1).reshape(2 * len(lines), -1)
    scanned = cv2.QRCodeDetectorAruco().detectAndDecode(screen.repeat(8, 0).repeat(8, 1))[0]
    assert scanned == f"http://[fd00::7]:8000/?code={access.code(role)}"
    assert scanned in welcome
    assert "0.0.0.0" not in links.welcome(access, "0.0.0.0", 8000)


def test_the_link_passes_over_the_virtual_and_unplugged_adapters_of_windows(monkeypatch):
    addresses = {
        "Hyper-V Virtual Ethernet Adapter": "172.20.0.1",
        "Realtek PCIe GbE Family Controller": "169.254.3.9",
        "Intel(R) Wi-Fi 6 AX201": "192.168.1.7",
    }
    adapters = [
        ifaddr.Adapter("{4D36E972}", name, [ifaddr.IP(address, 24, "Ethernet")])
        for name, address in addresses.items()
    ]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert links.site("0.0.0.0", 80) == "http://192.168.1.7:80"

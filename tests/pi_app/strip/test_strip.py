"""Fades, the cap on current, and strips that are missing, slow or wrongly set."""

import socket
import threading
from contextlib import ExitStack, closing

import numpy as np
import pytest

from pi_app.cues.light_frames import Glow, LightFrame
from pi_app.doctor import parts
from pi_app.settings import StripSettings, WledSettings
from pi_app.settings.addresses import wled_address
from pi_app.strip import spi, strip, wled
from pi_app.strip.layout import SeatLayout
from pi_app.strip.lights import ColourLights
from pi_app.strip.pixels import paint
from pi_app.strip.spi import SpiLink
from pi_app.strip.strip import Strip
from tests.strips import SpiDevice, Wled, decode, lit
from tests.tables import eventually

WHITE = Glow("white")


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(strip, "FADE_STEP", 0.001)
    monkeypatch.setattr(strip, "REPEAT", 0.01)
    monkeypatch.setattr(strip, "PROBLEM_HOLDS", 0.3)
    monkeypatch.setattr(wled, "LOOK_AGAIN", 0.05)


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def device(monkeypatch, tmp_path):
    return SpiDevice(monkeypatch, tmp_path)


@pytest.fixture
def on_spi(device, opened):
    def on_spi(layout=None, dimmer=100, **settings):
        settings = StripSettings(**{"kind": "ws2812"} | settings)
        made = Strip(SpiLink(settings), settings, layout or SeatLayout.usual(150), lambda: dimmer)
        made.start()
        return opened(made)

    return on_spi


@pytest.fixture
def on_wled(tmp_path, table, opened):
    """The lights of the table, with `told`: the WLED's latest status."""

    def on_wled(address):
        told = {}
        lights = ColourLights(
            tmp_path,
            StripSettings(),
            WledSettings(address),
            dimmer=lambda: 100,
            publish=lambda *_: None,
            report=lambda _, status: told.update(status["wled"]),
        )
        table.listen(opened(lights).hear)
        lights.told = told
        return lights

    return on_wled


def settled(far_end):
    first = len(far_end.frames)
    eventually(lambda: len(far_end.frames) > first + strip.FADE_STEPS + 1)
    return far_end.frames[-1]


@pytest.mark.parametrize("kind", ["ws2812", "sk6812", "sk6812-rgbw"])
def test_every_value_meets_its_chips_timings(kind):
    frame = np.zeros((256, 3), np.uint8)
    frame[:, 0], frame[:, 2] = range(256), 255
    for order, columns in (("grb", [1, 0, 2]), ("rgb", [0, 1, 2])):
        assert (
            decode(spi.encode(frame, kind, order), spi.HERTZ, kind)[:, :3] == frame[:, columns]
        ).all()


def test_white_comes_from_the_white_led_where_there_is_one():
    sent = spi.encode(np.array([[50, 30, 20]], np.uint8), "sk6812-rgbw", "grb")
    assert decode(sent, spi.HERTZ, "sk6812-rgbw").tolist() == [[10, 30, 0, 20]]


@pytest.mark.parametrize("clock", [200e6, 250e6, 400e6, 500e6])
def test_each_pis_clock_gives_the_speed_exactly(clock):
    assert clock / spi.HERTZ % 2 == 0


def test_a_light_fades_up_and_down(on_spi, device):
    lights = on_spi()
    for scene in (LightFrame({1: WHITE}), LightFrame()):
        lights.show(scene)
        settled(device)
    levels = [frame[1, 0] for frame in list(device.frames)]
    assert max(levels) == 63 and max(abs(np.diff([0, *levels]))) <= 13


@pytest.mark.parametrize(("milliamps", "brightness"), [(300, 25), (300, 100), (2000, 100)])
def test_no_frame_draws_more_than_the_cap(on_spi, device, milliamps, brightness):
    lights = on_spi(SeatLayout((10, 80), 150), milliamps=milliamps, brightness=brightness)
    for glows in ({1: Glow("red")}, dict.fromkeys(range(3), WHITE), {2: WHITE}):
        lights.show(LightFrame(glows))
        settled(device)
    most = max(frame.sum() / 255 * 20 for frame in list(device.frames))
    assert 0.85 * milliamps < most <= milliamps


@pytest.mark.slow
def test_at_the_cap_a_steady_seat_does_not_throb_while_another_flashes(on_spi, device, monkeypatch):
    monkeypatch.setattr(strip, "CAP_HOLDS", 60)
    lights, levels = on_spi(SeatLayout((10, 80), 150)), set()
    for glows in [{1: WHITE, 2: WHITE}, {1: WHITE}] * 2:
        lights.show(LightFrame(glows))
        levels.add(settled(device)[10, 0])
    assert len(levels) == 1


@pytest.mark.parametrize(("dimmer", "levels"), [(100, [63, 12]), (50, [31, 6]), (1, [6, 1])])
def test_the_pages_slider_dims_it_but_never_to_nothing(on_spi, device, dimmer, levels):
    on_spi(dimmer=dimmer).show(LightFrame({0: WHITE, 1: Glow("white", 0.2)}))
    assert settled(device)[:2, 0].tolist() == levels


@pytest.mark.slow
def test_a_preview_that_is_left_gives_way_to_the_game(on_spi, device, monkeypatch):
    monkeypatch.setattr(strip, "PREVIEW_LASTS", 0.2)
    lights = on_spi()
    lights.show(LightFrame({1: WHITE}))
    eventually(
        lambda: lights.preview(np.ones((150, 3))) or (device.frames and device.frames[-1].all())
    )
    eventually(lambda: lit(device.frames) == {1})


@pytest.mark.parametrize(
    ("pixels", "word", "held", "marks"),
    [
        (3, 4, 2, "bbb"),
        (4, 4, 0, "bbbb"),
        (4, 4, 3, "mmmb"),
        (4, 5, 2, "bbbb"),
        (9, 4, 2, "m.m.bbbbb"),
        (16, 4, 3, "mm..mm..mm..bbbb"),
    ],
)
def test_letters_take_part_of_a_seat_that_has_room(pixels, word, held, marks):
    scene = LightFrame({1: Glow("blue")}, letters={1: held}, word_length=word)
    seat = paint(scene, SeatLayout((1,), pixels + 1), 20)[1 : pixels + 1]
    assert "".join("m" if red > 0.1 else "b" if blue else "." for red, _, blue in seat) == marks


@pytest.mark.slow
def test_spi_that_is_off_is_named_and_is_used_once_it_is_on(on_spi, device):
    device.file.unlink()
    lights = on_spi()
    assert "SPI is off" in eventually(lambda: lights.status["problem"])
    device.file.touch()
    eventually(lambda: device.frames and not lights.status["problem"])


def test_a_strip_too_long_for_the_kernels_buffer_says_what_to_do(on_spi):
    lights = on_spi(pixels=300)
    assert "spidev.bufsiz" in eventually(lambda: lights.status["problem"])


@pytest.mark.slow
def test_a_wled_is_sent_to_at_rest_and_is_found_again_after_being_off(on_wled, opened):
    with closing(Wled()) as first:
        lights = on_wled(first.address)
        eventually(lambda: lit(first.frames) == {1} and "Sending" in lights.told["says"])
        assert lit([settled(first)]) == {1}
    eventually(lambda: "No WLED is listening" in (lights.told["problem"] or ""))
    second = opened(Wled(first.port))
    eventually(lambda: lit(second.frames) == {1} and not lights.told["problem"])


@pytest.mark.slow
def test_a_name_that_hangs_and_then_is_unknown_delays_no_move(on_wled, opened, table, monkeypatch):
    far_end, answer, known, resolve = opened(Wled()), threading.Event(), [], socket.getaddrinfo

    def resolver(host, port, **kind):
        assert host == "wled.local"
        answer.wait()
        if not known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve("127.0.0.1", port, **kind)

    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    lights = on_wled(f"wled.local:{far_end.port}")
    assert table.move("1 1")["turn"] == "Bob"
    assert lights.told == {"says": "Looking for the WLED at wled.local.", "problem": None}
    answer.set()
    assert "wled.local, is not known" in eventually(lambda: lights.told["problem"])
    known.append(True)
    eventually(lambda: lit(far_end.frames) == {2} and not lights.told["problem"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "damaged"),
        (b'{"format": 2}', "newer dicewatch (format 2)"),
        (b'{"format": 1, "seats": [5], "end": 400}', "`pixels` in the settings"),
    ],
)
def test_stored_seats_that_cannot_be_used_are_named_and_kept(
    on_wled, opened, tmp_path, content, words
):
    file, far_end = tmp_path / "wled-seats.json", opened(Wled())
    file.write_bytes(content)
    lights = on_wled(far_end.address)
    eventually(lambda: lit(far_end.frames) == {1})
    assert words in lights.told["problem"] and file.name in lights.told["problem"]
    assert file.read_bytes() == content
    lights.set_layout("wled", SeatLayout((3, 6), 9))
    eventually(lambda: lit(far_end.frames) == {3, 4, 5} and not lights.told["problem"])


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (" WLED.local ", ("wled.local", 21324)),
        ("127.0.0.1:4048", ("127.0.0.1", 4048)),
        ("[::1]:9", ("::1", 9)),
        ("http://wled.local:80/", ("wled.local", 21324)),
    ],
)
def test_an_address_as_people_give_it(text, address):
    assert wled_address(text) == address


@pytest.mark.parametrize("text", ["", ":9", "a:b", "a:0", "a:70000", "a b", "a..b", "a/b", "a@b"])
def test_what_is_no_address(text):
    with pytest.raises(ValueError, match="HOST:PORT"):
        wled_address(text)


@pytest.mark.parametrize(("answer", "verdict"), [(True, "ok"), (False, "fix"), (None, "skip")])
def test_the_doctor_lights_three_pixels_and_asks(device, monkeypatch, answer, verdict):
    def confirm(*_, **__):
        assert settled(device)[:3].argmax(axis=1).tolist() == [0, 1, 2]
        return answer

    monkeypatch.setattr(parts, "STRIP_SECONDS", 0)
    monkeypatch.setattr(parts.click, "confirm", confirm)
    (finding,) = parts.check_strips(StripSettings("ws2812"), WledSettings(), answer is not None)
    assert (finding.subject, finding.verdict) == ("strip", verdict)
    eventually(lambda: lit(device.frames) == set())


def test_the_doctor_names_a_strip_that_cannot_be_reached(device, monkeypatch):
    monkeypatch.setattr(parts, "STRIP_SECONDS", 0)
    device.file.unlink()
    (finding,) = parts.check_strips(StripSettings("sk6812"), WledSettings(), ask=True)
    assert finding.verdict == "fix" and "--strip" in finding.says

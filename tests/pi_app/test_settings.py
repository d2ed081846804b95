import codecs

import pytest

from pi_app.settings import TEMPLATE, Settings, SettingsError, sections
from pi_app.settings import loading as settings

OWN = """version = 1
[camera]
source = "usb:1"  # café
mains = 60
focus = 45
exposure = "darker"
upside_down = true
[lights]
brightness = 30
[buzzer]
kind = "passive"
[pins]
red = 25
seat6 = "none"
[page]
port = 80
"""
MEANT = Settings(
    camera=sections.CameraSettings("usb:1", 60, focus=45, exposure="darker", upside_down=True),
    lights=sections.LightsSettings(30),
    buzzer=sections.BuzzerSettings("passive"),
    pins={**Settings().pins, "red": 25, "seat6": None},
    page=sections.PageSettings(port=80),
)


@pytest.fixture
def load(tmp_path):
    def load(content):
        file = tmp_path / "settings.toml"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return settings.load(file)

    return load


def test_the_commented_file_gives_every_setting_at_its_default():
    assert settings.load(TEMPLATE) == Settings()
    for rules in settings.KEYS.values():
        assert all(f"\n{key} = " in TEMPLATE.read_text() for key in rules)


@pytest.mark.parametrize(
    "content",
    [
        OWN,
        codecs.BOM_UTF8 + OWN.encode(),
        OWN.encode("utf-16"),
        OWN.encode("cp1252"),
        OWN.replace("\n", "\r\n"),
        OWN.replace("\n", "\r"),
        OWN.upper().replace("USB", "usb"),
        OWN.title().replace("Usb", "usb"),
        OWN.replace('"', ""),
        OWN.replace('"passive"', "“passive”").replace(" = ", "\N{NO-BREAK SPACE}= "),
        OWN.replace("upside_down", "upside-down").replace("version = 1\n", "").rstrip(),
        OWN.replace("30", '"30%"').replace("25", "GPIO25").replace("60", '"60 Hz"'),
        OWN.replace("30", "30%").replace("45", "45 cm").replace("60", "60Hz"),
    ],
)
def test_however_it_was_saved_or_typed_it_reads_the_same(load, content):
    assert load(content) == MEANT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("source", ["café.mp4", "€", "½ × 2°", "l’été"])
def test_a_short_value_keeps_its_letters_in_any_encoding(load, encoding, source):
    assert load(f"[camera]\nsource = “{source}”".encode(encoding)).camera.source == source


@pytest.mark.parametrize("content", [b"", codecs.BOM_UTF8, b"# \x81\x93 in some other code page\n"])
def test_a_file_with_no_settings_gives_the_defaults(load, content):
    assert load(content) == Settings()


@pytest.mark.parametrize(
    "typed", ['["https://a.example", "http://b:81"]', '"HTTPS://A.example:443/, http://b:81"']
)
def test_origins_are_kept_as_browsers_send_them(load, typed):
    assert load(f"[page]\norigins = {typed}").page.origins == ("https://a.example", "http://b:81")


def test_a_url_keeps_its_case_and_its_odd_characters(load):
    url = "rtsp://Ann:pa#ss’@Cam/Live"
    assert load(f'[camera]\nsource = "{url}"').camera.source == url


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            "[lights]\nbrigtness = 3",
            "brigtness is not a setting. Did you mean [lights] brightness?",
        ),
        ("port = 80", "port is not a setting. Put it under [page]."),
        ("host = 'a'", "Put it under [wled] or [page]."),
        ('[wled]\nhost = "a b"', "Give a WLED's address as HOST"),
        ("[strip]\nkind = ws2812\n[pins]\nred = 10", "the strip takes GPIO 7 to 11"),
        ("[page]\ncolour = 1", "[page] has host, port"),
        ("[wifi]\nssid = 1", "the sections are [table], [camera]"),
        ("[pins]\nred = 17", "buzzer and red both use GPIO17. Set one to a free pin, such as 18"),
        ("[pins]\nred = 40", "red cannot be 40. Use a BCM number from 2 to 27"),
        ("[pins]\nbuzzer = 4", "high while the Pi starts"),
        ("[lights]\nbrightness = 0.5", "cannot be 0.5. Use a whole number from 1 to 100"),
        ('[page]\norigins = ["*"]', "Use a list of sites"),
        ("[page]\nport = true", "port cannot be"),
        ("[page]\nport = 8.000", "port cannot be"),
        ("[page]\nport = [80]", "port cannot be [80]"),
        ("[page]\nport = 80\nPort = 81", "port is given twice"),
        ("[page]\nport = 80\nport = 81", "line 3, `port = 81`, repeats"),
        ("[page]\nport: 80", "line 2, `port: 80`, is not TOML"),
        ("[page]\nport = 0\n[camera]\nmains = 55", "port cannot be 0. Use a number"),
        ("[page]\nport = 0\n[camera]\nmains = 55", "mains cannot be 55. Use 50, 60"),
        ("version = 2\n[new]\nthing = 1", "version 2 is not known"),
        ("a = " + "[" * 5000, "too many brackets"),
        (b"\x89PNG\0\0", "not plain text"),
        ("#" * 200_000, "no settings file"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_fault_is_named_with_its_fix(load, content, words):
    with pytest.raises(SettingsError, match=r"settings\.toml: ") as refusal:
        load(content)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    "content",
    [
        '[camera]\nsource = "rtsp://ann:secret@cam',
        '[mqtt]\nurl = "ann:secret=1@hall',
        '[mqtt]\nurl = "ann:secret=1@hall:port"',
        '[mqtt]\nurl = "http://ann:secret@hall"',
    ],
)
def test_a_password_stays_out_of_messages(load, content):
    with pytest.raises(SettingsError, match=r"url|source") as refusal:
        load(content)
    assert "secret" not in str(refusal.value)


def test_two_sections_each_have_their_own_host(load):
    both = load("[page]\nhost = 127.0.0.1\n[wled]\nhost = wled-2.local")
    assert (both.page.host, both.wled.host) == ("127.0.0.1", "wled-2.local")


@pytest.fixture
def boot_file(tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "BOOT_PARTITION", tmp_path)
    monkeypatch.setattr(settings, "INSTALLED", tmp_path / "installed.toml")
    settings.INSTALLED.write_text("[table]\nname = 'Hall'\ncup = true\n[mqtt]\nurl = 'mqtt://old'")
    return tmp_path / "dicewatch.toml.txt"


def test_the_boot_partitions_file_is_laid_over_the_installed_one(boot_file):
    boot_file.write_text("[table]\r\nname = Zoë’s table\r\n[mqtt]\r\nurl = ''", "utf-16")
    laid = settings.load(settings.INSTALLED)
    assert (laid.table.name, laid.table.cup, laid.mqtt.url.host) == ("Zoë’s table", True, "old")
    boot_file.write_text("[mqtt]\nurl = mqtt://ann:pa#ss@new  # from the organiser")
    assert settings.load(settings.INSTALLED).mqtt.url.password == "pa#ss"
    assert settings.load(TEMPLATE) == Settings()


def test_a_fault_on_the_boot_partition_only_warns(boot_file):
    boot_file.write_text("[table]\nname = 'Red'\nnaem = 1")
    laid = settings.load(settings.INSTALLED)
    assert laid.table.name == "Hall" and "dicewatch.toml.txt: [table] naem is not" in laid.warning


def test_a_named_file_must_be_there(tmp_path):
    with pytest.raises(SettingsError, match=r"lost\.toml: No such file"):
        settings.load(tmp_path / "lost.toml")


def test_the_users_file_comes_before_the_installed_one(tmp_path, monkeypatch):
    monkeypatch.setattr(settings.platformdirs, "user_config_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(settings, "INSTALLED", tmp_path / "installed.toml")
    assert settings.load() == Settings()
    settings.INSTALLED.write_text("page.port = 81")
    assert settings.load().page.port == 81
    (tmp_path / "settings.toml").write_text("page.port = 82")
    assert settings.load().page.port == 82

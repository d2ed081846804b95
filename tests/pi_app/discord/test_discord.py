"""The table posts to a stand-in for Discord on loopback."""

import re
import zipfile
from contextlib import closing, contextmanager
from dataclasses import replace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from pi_app.cli import cli
from pi_app.discord import poster, webhook
from pi_app.settings.sections import DiscordSettings
from tests.browser import SIZES, chromium, layout_faults, phone, tap, tap_later
from tests.tables import Client, eventually, served, thrown
from tests.webhooks import TOKEN, Discord

pytestmark = pytest.mark.slow


@pytest.fixture
def discord(monkeypatch):
    monkeypatch.setattr(poster, "FIRST_RETRY", 0.01)
    with closing(Discord()) as discord:
        yield discord


@contextmanager
def posting(folder, discord, **more):
    with served(folder, discord=DiscordSettings(discord.url, **more)) as app:
        yield app.table


def play(table, *moves):
    for move in moves:
        table.move(move)


def totals(discord):
    return [int(re.search(r"\*\*(\d+)\*\*", text)[1]) for text in discord.texts]


def test_a_whole_roll_is_posted_and_then_edited_by_each_change(tmp_path, discord):
    first, second = (
        "🎲 Rolled 2d20kh1+5: **22** (d20: 17, 4)",
        "🎲 Rolled 2d20kh1+5: **16** (d20: 11, 4)",
    )
    with posting(tmp_path, discord) as table:
        for moves, text in [
            (["roll 2d20kh1+5", "17 4"], first),
            (["correct 2 11 4"], f"~~{first}~~\n**Corrected:** {second}"),
            (["undo"], f"~~{second}~~\n**Corrected:** {first}"),
            (["undo"], f"~~{second}~~\n**Undone.**"),
        ]:
            play(table, *moves)
            eventually(lambda text=text: discord.texts == [text])


@pytest.mark.parametrize("every_move", [False, True])
def test_a_game_posts_its_result_and_names_stay_text(tmp_path, discord, every_move):
    with posting(tmp_path, discord, every_move=every_move) as table:
        table.start("hazard", ["@everyone", "*<#1>_[a]"], {"first-to": "1"})
        play(table, "2 2", "1 3")
        eventually(lambda: "Scores" in "".join(discord.texts))
    assert len(discord.texts) == 1 + every_move
    assert discord.texts[-1].endswith(r"Scores: \@everyone 1, \*\<\#1\>\_\[a\] 0.")
    assert not re.search(r"(?<!\\)@", "".join(discord.texts))


def test_the_picture_shows_the_dice_and_nothing_between_them(tmp_path, discord):
    event = thrown(3, 4)
    picture = np.full((1440, 1920, 3), (0, 0, 255), np.uint8)
    boxes = [(96, 96, 192, 192), (1600, 1200, 1696, 1296)]
    for left, top, right, bottom in boxes:
        picture[top - 16 : bottom + 16, left - 16 : right + 16] = 255
    dice = tuple(replace(die, box=box) for die, box in zip(event.reading.dice, boxes, strict=True))
    with posting(tmp_path, discord) as table:
        table.see(replace(event, reading=replace(event.reading, dice=dice), picture=picture))
        jpeg = eventually(lambda: discord.pictures.get("1"))
    shown = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert shown.shape == (128, 256, 3) and shown.min() > 200


def test_outages_lose_nothing_and_keep_the_order(tmp_path, discord, monkeypatch, caplog):
    monkeypatch.setattr(webhook, "TIMEOUT_SECONDS", 1)
    discord.mishaps += [502, 429, None, "late", 500]
    with posting(tmp_path, discord) as table:
        play(table, "1", "2", "3")
        eventually(lambda: len(discord.texts) >= 3 and not table.state["discord"]["problem"])
    assert totals(discord) == [1, 2, 3]
    assert "cannot be reached" in caplog.text and TOKEN not in caplog.text


def test_it_keeps_to_the_rate_limit(tmp_path):
    with closing(Discord(per_window=2)) as discord, posting(tmp_path, discord) as table:
        play(table, *"12345")
        eventually(lambda: len(discord.statuses) >= 5)
    assert discord.statuses == [200] * 5


def test_a_restart_goes_on_from_the_journal_and_the_past_is_never_posted(tmp_path, discord):
    with served(tmp_path) as app:
        play(app.table, "1")
    with posting(tmp_path, discord) as table:
        play(table, "2")
        eventually(lambda: discord.statuses)
        discord.mishaps += [503] * 1000
        play(table, "undo", "3")
    discord.mishaps.clear()
    with posting(tmp_path, discord):
        eventually(lambda: totals(discord) == [2, 3])
    assert discord.texts[0].endswith("**Undone.**")
    with served(tmp_path) as app:
        play(app.table, "4")
    with posting(tmp_path, discord) as table:
        play(table, "5")
        eventually(lambda: totals(discord) == [2, 3, 5])


def test_a_deleted_message_is_passed_over_and_a_deleted_webhook_stops_it(tmp_path, discord):
    with posting(tmp_path, discord) as table:
        play(table, "1")
        eventually(lambda: discord.statuses)
        discord.messages.clear()
        play(table, "undo", "2")
        eventually(lambda: len(discord.statuses) == 3)
        discord.deleted = True
        play(table, "3", "4")
        eventually(lambda: table.state.get("discord") == {"problem": poster.GONE})
    with posting(tmp_path, discord) as table:
        play(table, "5")
        assert table.state["discord"] == {"problem": poster.GONE}
    assert discord.statuses == [200, 404, 200, 404]


def test_the_owner_sets_it_up_on_the_page_and_nobody_reads_the_url_back(tmp_path, discord):
    with served(tmp_path) as app, chromium() as browser, phone(browser, app.url) as page:
        tap(page, "More", "Set-up", "Post to Discord")
        page.get_by_label("The webhook's URL").fill("discord.example/api/webhooks/1/x")
        tap(page, "Connect")
        expect(page.locator("#toast")).to_contain_text("with https://")
        page.get_by_label("The webhook's URL").fill(f" {discord.url} ")
        tap_later(page, "Connect")
        tap_later(page, "Send a test message")
        expect(page.locator("#toast")).to_contain_text("Sent.")
        assert not layout_faults(page, SIZES[:3])
        answers = [Client(app.url).get(path) for path in ("/api/state", "/api/discord")]
        assert TOKEN not in f"{answers}{page.content()}"
    with served(tmp_path) as app:
        play(app.table, "6")
        eventually(lambda: len(discord.texts) == 2)


def test_the_url_is_in_no_report_and_no_error(tmp_path):
    file, report = tmp_path / "settings.toml", tmp_path / "report.zip"
    for url in (
        f'"http://127.0.0.1/api/webhooks/1/{TOKEN}"',
        f'"x/{TOKEN}"',
        f"x/webhooks/{TOKEN}",
    ):
        file.write_text(f"[page]\nhttps_port = none\n[discord]\nurl = {url}")
        flags = [
            "--source",
            "phone",
            "--settings",
            file,
            "--data-dir",
            tmp_path,
            "--report",
            report,
        ]
        output = CliRunner().invoke(cli, ["doctor", *map(str, flags)]).output
        with zipfile.ZipFile(report) as archive:
            assert TOKEN not in output + archive.read("report.txt").decode()

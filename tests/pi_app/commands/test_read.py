import json
import shutil

import numpy as np
import pytest
from PIL import Image

from pi_app import acceptance
from vision.evaluation import read_labels
from vision.photos import load_photo

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def label(data):
    return read_labels(data / "photos/pips/wieser-yahtzee-box")[0]


@pytest.fixture
def blank(tmp_path):
    Image.new("RGB", (160, 120), (40, 110, 60)).save(tmp_path / "blank.png")
    return tmp_path / "blank.png"


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def values(line):
    return sorted(die["value"] for die in line["dice"])


def test_a_real_photo_as_json_and_as_text(dicewatch, label):
    expected = sorted(die.value for die in label.dice)
    result = dicewatch("read", "--json", label.path)
    [line] = lines(result)
    assert result.exit_code == 0
    assert line.keys() >= {"file", "sure", "doubts", "dice"}
    assert line["dice"][0].keys() >= {"kind", "value", "box", "confidence", "level", "cocked"}
    assert (line["file"], values(line)) == (str(label.path), expected)
    text = dicewatch("read", label.path).stdout.replace("?", "")
    assert text.startswith(f"{label.path}: {' '.join(map(str, expected))} ")


def test_a_photo_reads_the_same_however_it_was_saved(dicewatch, label, tmp_path):
    photo = Image.fromarray(load_photo(label.path)[..., ::-1])
    photo.thumbnail((800, 800))
    turned = Image.Exif()
    turned[0x0112] = 6
    photo.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.jpg", exif=turned)
    photo.convert("L").save(tmp_path / "grey.jpg")
    photo.convert("CMYK").save(tmp_path / "cmyk.jpg")
    photo.convert("RGBA").save(tmp_path / "alpha.tif")
    photo.save(tmp_path / "dés.jpg", "WEBP")
    Image.fromarray(np.asarray(photo.convert("L"), np.uint16) * 257).save(tmp_path / "deep.tif")
    result = dicewatch("read", "--json", *tmp_path.iterdir())
    assert list(map(values, lines(result))) == [sorted(die.value for die in label.dice)] * 6


def test_bad_photos_are_named_and_the_others_still_read(dicewatch, blank, tmp_path):
    (tmp_path / "empty.jpg").touch()
    result = dicewatch("read", tmp_path / "empty.jpg", blank, tmp_path / "gone.jpg")
    assert result.exit_code == 1
    assert result.stdout.startswith(f"{blank}: no dice")
    assert result.stderr.splitlines() == [
        f"Error: {tmp_path / 'empty.jpg'}: the file is empty.",
        f"Error: {tmp_path / 'gone.jpg'}: no such file.",
    ]


def test_draw_saves_a_marked_copy(dicewatch, label, tmp_path):
    assert dicewatch("read", "--draw", tmp_path / "new", label.path).exit_code == 0
    marked = load_photo(tmp_path / "new" / label.path.name)
    assert np.abs(marked.astype(int) - load_photo(label.path)).max() > 100


def test_draw_overwrites_nothing(dicewatch, blank, tmp_path):
    odd = shutil.copy(blank, tmp_path / "scan.dat")
    dicewatch("read", "--draw", tmp_path, blank, blank, odd)
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"blank.png", "blank-2.png", "blank-3.png", "scan.dat", "scan.jpg"}


@pytest.mark.parametrize("step", ["vision.photos.np.empty_like", "pi_app.commands.read.annotate"])
def test_a_photo_too_large_for_the_memory_is_named(dicewatch, tmp_path, monkeypatch, step):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(step, exhausted)
    result = dicewatch("read", "--draw", tmp_path, acceptance.PICTURE)
    assert result.exit_code == 1
    assert "known-dice.jpg: too large for this machine's memory" in result.stderr

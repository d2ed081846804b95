"""The openly licensed pictures that training uses. docs/training.md credits them."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import skimage.data
from PIL import Image, ImageDraw, ImageFont, ImageOps

from training.render.bodies import Array
from vision.photos import load_photo
from vision.scaling import shrink

# No network learns from these sources, so that weights can be chosen on them.
HELD_OUT = ("skovy-catan", "tomi-cup", "piechowiak-sizes")
PIP_BOXES = ("penlington-boxes",)  # sources whose boxes hug the pips, and not the die
# Public-domain and CC0 pictures that ship inside scikit-image.
SAMPLES = ("brick", "grass", "gravel", "coffee", "coins", "chelsea", "text", "rocket", "camera")
WALLPAPERS = ("mate-backgrounds", "lomiri-wallpapers-16.04", "plasma-workspace-wallpapers")
PACKAGES = (*WALLPAPERS, "opencv-doc", "tuxpaint-stamps-default", "fonts-noto-color-emoji")
TYPEFACES = (
    *("liberation", "open-sans", "lato", "cantarell", "quicksand", "league-spartan", "oxygen"),
    *("comfortaa", "roboto-slab", "cabin", "b612", "jura", "play", "dosis", "go", "texgyre"),
    *("crosextra-caladea", "crosextra-carlito", "sil-andika", "averia-gwf", "adf-gillius"),
    *("league-mono", "linuxlibertine"),
)
THINGS = (*range(0x1F300, 0x1F3B2), *range(0x1F3B3, 0x1F3FB), *range(0x1F4A0, 0x1F53E))  # no 🎲
THINGS += (*range(0x1F680, 0x1F6C6), *range(0x1F950, 0x1F9AF), *range(0x1F9E0, 0x1FA00))
HANDS = "👆👇👈👉👊👋👌👍👎✊✋✌🖐🖖🤌🤏🤘🤙🤚🤛🤜🤞🤟🫱🫲🫳🫴"


def fetch(work: Path) -> None:
    """Unpack Debian packages for their pictures and typefaces. Nothing is installed."""
    for package in (*PACKAGES, *(f"fonts-{name}" for name in TYPEFACES)):
        if not (work / package).exists():
            subprocess.run(["apt-get", "download", package], cwd=work, check=True)
            archive = next(work.glob(f"{package}_*.deb"))
            subprocess.run(["dpkg", "--extract", archive, work / package], check=True)


def typefaces(work: Path) -> tuple[Path, ...]:
    """Upright faces of ordinary weight, a few from each family, and more of the classic ones."""
    odd = re.compile(
        "ital|obli|thin|hair|light|extra|ultra|black|[hs]or|math|_[ik]\\.|i\\.|-vf|\\["
    )
    found = []
    for name in TYPEFACES:
        files = sorted((work / f"fonts-{name}").rglob("*.[ot]tf"))
        files = [f for f in files if not f.is_symlink() and not odd.search(f.name.lower())]
        count = {"texgyre": 30, "liberation": 10}.get(name, 4)
        found += [files[n * len(files) // count] for n in range(count) if files]
    return tuple(found)


def labelled(folder: Path, wanted: str = "") -> Iterator[tuple[Array, dict[str, Any]]]:
    """The training photos of dice, or else those without whose note has a word in it."""
    for labels in sorted(folder.glob("*/labels.jsonl")):
        for label in map(json.loads, labels.read_text().splitlines()):
            note = "hand" if "fingers" in label else label.get("note", "")
            if (not label["dice"] and wanted in note) if wanted else label["dice"]:
                yield (
                    load_photo(labels.parent / label["file"]),
                    label | {"source": labels.parent.name},
                )


def backdrops(folder: Path, work: Path) -> list[Array]:
    """Photographs with no dice in them."""
    samples = [getattr(skimage.data, name)() for name in SAMPLES]
    found = [
        cv2.cvtColor(s, cv2.COLOR_GRAY2BGR if s.ndim == 2 else cv2.COLOR_RGB2BGR) for s in samples
    ]
    found += [photo for photo, _ in labelled(folder, "empty")] * 3
    by_name = {path.name: path for path in sorted((work / "opencv-doc").rglob("*.jpg"))}
    for name, path in by_name.items():
        if path.stat().st_size > 20_000 and not name.startswith(("left", "right")):  # chessboards
            found.append(np.asarray(cv2.imread(str(path))))
    for path in sorted(path for name in WALLPAPERS for path in (work / name).rglob("*.jpg")):
        if not path.is_symlink() and path.stem != "screenshot":  # those are copies
            found.append(np.asarray(cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_4)))
    scales = [min(700 / max(photo.shape), 1) for photo in found]
    return [
        cv2.resize(p, None, fx=s, fy=s, interpolation=cv2.INTER_AREA)
        for p, s in zip(found, scales, strict=True)
    ]


def _emoji(work: Path, signs: str) -> list[Array]:
    font = ImageFont.truetype(next((work / "fonts-noto-color-emoji").rglob("*.ttf")), 109)
    drawn = []
    for sign in signs:
        sheet = Image.new("RGBA", (136, 136))
        ImageDraw.Draw(sheet).text((0, 4), sign, font=font, embedded_color=True)
        drawn.append(cv2.cvtColor(np.array(sheet), cv2.COLOR_RGBA2BGRA))
    return [picture for picture in drawn if picture[..., 3].any()]


def things(work: Path) -> list[Array]:
    """Cut-outs of everyday objects."""
    found = _emoji(work, "".join(map(chr, THINGS)))
    for path in sorted((work / "tuxpaint-stamps-default").rglob("*.png")):
        if not {"asl", "body_parts", "people"} & set(path.parts):  # those show hands
            with Image.open(path) as stamp:
                small = ImageOps.contain(stamp.convert("RGBA"), (160, 160))
            found.append(cv2.cvtColor(np.array(small), cv2.COLOR_RGBA2BGRA))
    return found


def hands(folder: Path, work: Path) -> list[Array]:
    """Cut-outs of hands: photographed on a green or grey board, and drawn."""
    found = []
    for photo, _ in labelled(folder, "hand"):
        photo = shrink(photo, 300, 300 * photo.shape[0] // photo.shape[1])
        redness = cv2.medianBlur(cv2.cvtColor(photo, cv2.COLOR_BGR2LAB)[..., 1], 5)
        skin = cv2.threshold(redness, 0, 255, cv2.THRESH_OTSU)[1]
        cutout = np.dstack([photo, cv2.erode(skin, np.ones((3, 3), np.uint8))])
        left, top, width, height = cv2.boundingRect(skin)
        found.append(cutout[top : top + height, left : left + width])
    for drawing in _emoji(work, HANDS):
        drawing[..., :3] = drawing[..., 1:2] * np.array([0.62, 0.75, 1])  # from yellow to skin
        found.append(drawing)
    return found

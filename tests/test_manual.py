"""Every Python example in the manual runs, and every link in it leads somewhere."""

import re
from pathlib import Path

import cv2
import pytest

from tests.videos import write_video
from vision.demo import DemoTray
from vision.reader import Reader

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text("utf-8")
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}
EXAMPLES = {
    f"{name} {number}": example
    for name, text in PAGES.items()
    for number, example in enumerate(re.findall(r"```python\n(.*?)```", text, re.DOTALL), 1)
}
del EXAMPLES["docs/calls.md 1"]  # it never ends: test_calls.py runs it against a table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With the photo and the video that the examples name."""
    folder, tray = tmp_path_factory.mktemp("manual"), DemoTray(3)
    tray.throw(2)
    write_video(folder / "throws.mp4", (tray.picture(step / 25) for step in range(80)), 25)
    cv2.imwrite(str(folder / "photo.jpg"), tray.picture(9))
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(name, folder, monkeypatch):
    monkeypatch.chdir(folder)
    exec(EXAMPLES[name], {"Reader": Reader, "image": cv2.imread("photo.jpg"), "pose": None})


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[name]):
        target = (ROOT / name).parent / path if path else ROOT / name
        assert target.exists(), path
        assert not anchor or anchor in anchors(target.read_text("utf-8")), f"{path}#{anchor}"

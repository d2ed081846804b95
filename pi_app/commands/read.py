"""`dicewatch read`: still photos."""

import json
from pathlib import Path

import click

from pi_app.commands._faults import Faults
from vision.draw import annotate, listing
from vision.photos import NO_MEMORY, PhotoError, load_photo, save_photo
from vision.reader import Reader
from vision.reading import Reading


@click.command()
@click.argument("photos", nargs=-1, required=True, metavar="PHOTO...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each photo.")
@click.option(
    "--draw",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Save each photo in DIR with its dice marked. No file is overwritten.",
)
@click.option(
    "--logo",
    type=click.IntRange(1, 6),
    metavar="N",
    help="The face of a d6, 1 to 6, that has a logo instead of pips.",
)
def read(photos: tuple[str, ...], as_json: bool, folder: Path | None, logo: int | None) -> None:
    """Read the dice in still photos.

    Takes JPEG, PNG, WebP, TIFF, BMP and GIF, up to 100 megapixels. A value that the reader would
    ask about has a "?". If a photo cannot be used, the others are still read and the exit status
    is 1.

    \b
    Examples:
      dicewatch read tray.jpg
      dicewatch read --json --draw marked photos/*.jpg
    """
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    reader = Reader(logo=logo)
    faults = Faults()
    for photo in photos:
        try:
            image = load_photo(photo)
            reading = reader.read(image)
            if as_json:
                click.echo(json.dumps({"file": photo} | reading.as_json()))
            else:
                click.echo(f"{click.format_filename(photo)}: {_describe(reading)}")
            if folder:
                save_photo(_free_name(folder, Path(photo)), annotate(image, reading.dice))
        except PhotoError as error:
            faults.report(error)
        except MemoryError:
            faults.report(PhotoError(photo, NO_MEMORY))
    faults.exit_if_any()


def _describe(reading: Reading) -> str:
    dice, text = reading.dice, listing(reading.dice) or "no dice"
    if not reading.sure:
        return f"{text} (not sure: {' '.join(reading.doubts)})"
    return f"{text} (total {sum(reading.values)})" if len(dice) > 1 else text


def _free_name(folder: Path, photo: Path) -> Path:
    """Photos from different folders may share a name, and DIR may hold the originals."""
    suffix = photo.suffix if photo.suffix.lower() in (".jpg", ".jpeg", ".png", ".webp") else ".jpg"
    path = folder / f"{photo.stem}{suffix}"
    copy = 1
    while path.exists():
        copy += 1
        path = folder / f"{photo.stem}-{copy}{suffix}"
    return path

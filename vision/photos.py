"""Still photos, however they were saved, as upright 8-bit pictures."""

import contextlib
import io
import os
import warnings
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from PIL import ExifTags, ImageCms, ImageOps

from vision.reading import Image

MAX_MEGAPIXELS = 100
# Pillow knows many more, but some of those run other programs or are not photos at all.
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "JPEG2000", "AVIF")
SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"GIF8")
HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
BACKDROP = (128, 128, 128, 255)  # behind transparency: white and black dice both show on grey

TOO_LARGE = f"larger than the limit of {MAX_MEGAPIXELS} megapixels. Scale it down."
NO_MEMORY = "too large for this machine's memory. Scale it down."
DAMAGED = "the picture is cut off or damaged. Copy or export it again."


class PhotoError(Exception):
    """One line with the file's name and why it cannot be used."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(f"{path}: {cause}")


def load_photo(path: str | os.PathLike[str]) -> Image:
    """The photo, turned upright. Its format is judged by content, never by extension."""
    path = Path(path)
    try:
        file = path.open("rb")
    except FileNotFoundError:
        raise PhotoError(path, "no such file.") from None
    except IsADirectoryError:
        raise PhotoError(path, "this is a folder. Name the photos in it.") from None
    except OSError as error:
        raise PhotoError(path, f"cannot be opened ({error.strerror}).") from None
    with file:
        return _read(file, path)


def decode_photo(content: bytes) -> Image:
    """As `load_photo`, from a file's bytes."""
    return _read(io.BufferedReader(io.BytesIO(content)), "The photo")


def from_pillow(photo: PIL.Image.Image) -> Image:
    """Upright, and in OpenCV's order of colours. `photo` is left as it is."""
    try:
        if photo.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            photo = ImageOps.exif_transpose(photo) or photo
    except MemoryError:
        raise
    except Exception:  # broken EXIF is no reason to refuse good pixels
        pass
    pixels = np.asarray(_as_rgb(photo))
    # Into NumPy's array, so that a lack of memory is a MemoryError.
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR, np.empty_like(pixels)), np.uint8)


def _read(file: io.BufferedReader, path: Path | str) -> Image:
    with warnings.catch_warnings():
        # Pillow warns of odd metadata, and of sizes that our own limit covers.
        warnings.simplefilter("ignore")
        try:
            return from_pillow(_decode(file, path))
        except MemoryError:
            raise PhotoError(path, NO_MEMORY) from None


def _decode(file: io.BufferedReader, path: Path | str) -> PIL.Image.Image:
    head = file.peek(16)
    try:
        photo = PIL.Image.open(file, formats=_formats())
    except PIL.Image.DecompressionBombError:
        raise PhotoError(path, TOO_LARGE) from None
    except PIL.UnidentifiedImageError:
        raise PhotoError(path, _why_unknown(head)) from None
    except Exception as error:  # each decoder has its own ways to fail
        raise PhotoError(path, DAMAGED) from error
    if photo.width * photo.height > MAX_MEGAPIXELS * 1_000_000:
        raise PhotoError(path, f"{photo.width}x{photo.height} is {TOO_LARGE}")
    try:
        photo.load()
    except MemoryError:
        raise
    except Exception as error:
        raise PhotoError(path, DAMAGED) from error
    return photo


def _formats() -> list[str]:
    PIL.Image.init()
    return [name for name in FORMATS if name in PIL.Image.OPEN]  # AVIF needs Pillow 11.3


def _why_unknown(head: bytes) -> str:
    if not head:
        return "the file is empty."
    if head.startswith(SIGNATURES):
        return DAMAGED
    if head[4:8] == b"ftyp" and head[8:12] in HEIC_BRANDS:
        return "HEIC photos are not supported. Export it as JPEG."
    if head[4:8] == b"ftyp" and head[8:12] != b"avif":
        return "this is a video, not a photo. Use `dicewatch watch`."
    return "not a picture in a known format. Use JPEG, PNG, WebP, TIFF, BMP or GIF."


def _as_rgb(photo: PIL.Image.Image) -> PIL.Image.Image:
    if photo.mode.startswith("I") or photo.mode == "F":
        return _eight_bit(photo).convert("RGB")
    if photo.mode == "CMYK" and (profile := photo.info.get("icc_profile")):
        # Without its profile CMYK comes out garish, but still readable.
        with contextlib.suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                photo, io.BytesIO(profile), srgb, outputMode="RGB"
            )
            photo = converted or photo
    if photo.has_transparency_data:
        photo = photo.convert("RGBA")
        least, most = photo.getchannel("A").getextrema()
        if least != most:  # an even alpha cuts nothing out
            photo = PIL.Image.alpha_composite(PIL.Image.new("RGBA", photo.size, BACKDROP), photo)
    return photo if photo.mode == "RGB" else photo.convert("RGB")


def _eight_bit(photo: PIL.Image.Image) -> PIL.Image.Image:
    """Pillow would clip deep grey to white. Cameras often fill only 10 or 12 of the 16 bits."""
    levels = np.nan_to_num(np.asarray(photo, np.float32), posinf=0).clip(min=0)
    brightest = float(levels.max())
    white = next((top for top in (1, 255, 1023, 4095, 65535) if brightest <= top), brightest)
    return PIL.Image.fromarray(np.rint(levels * (255 / white)).astype(np.uint8))


def save_photo(path: Path, image: Image) -> None:
    """Write `image` in the format that the name's extension asks for."""
    lossy = path.suffix.lower() in (".jpg", ".jpeg", ".webp")
    photo = PIL.Image.fromarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
    try:
        photo.save(path, None, **({"quality": 92} if lossy else {}))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise PhotoError(path, f"cannot be written ({cause}).") from error

"""Reads the dice in one picture."""

import os
from functools import cache

import cv2
import numpy as np
import PIL.Image

from vision.photos import decode_photo, from_pillow, load_photo
from vision.reader import Reader
from vision.reading import Image, Reading

TO_BGR = {(): cv2.COLOR_GRAY2BGR, (1,): cv2.COLOR_GRAY2BGR, (4,): cv2.COLOR_BGRA2BGR}


def read(
    photo: str | os.PathLike[str] | bytes | PIL.Image.Image | Image, *, logo: int | None = None
) -> Reading:
    """Read a photo's file or bytes, a Pillow image, or an array in OpenCV's order of colours.

    `logo` is the face of a d6, from 1 to 6, that carries a logo. Raises PhotoError for a file
    that cannot be used, and ValueError for an array that is no picture.
    """
    match photo:
        case np.ndarray():
            image = _as_bgr(photo)
        case PIL.Image.Image():
            image = from_pillow(photo)
        case bytes():
            image = decode_photo(photo)
        case _:
            image = load_photo(photo)
    return shared_reader(logo).read(image)


@cache
def shared_reader(logo: int | None) -> Reader:
    """Loading the networks takes longer than reading a photo."""
    return Reader(logo=logo)


def _as_bgr(array: Image) -> Image:
    channels = array.shape[2:]
    if (
        array.dtype != np.uint8
        or array.ndim < 2
        or not array.size
        or channels not in (*TO_BGR, (3,))
    ):
        raise ValueError(
            "A picture is a uint8 array of rows, columns and 1, 3 or 4 channels. "
            f"This one is {array.dtype}, with the shape {array.shape}."
        )
    image = cv2.cvtColor(array, TO_BGR[channels]) if channels in TO_BGR else array
    return np.ascontiguousarray(image, np.uint8)

"""Small videos made on the spot."""

from itertools import chain

import cv2
import numpy as np


def write_video(path, images, fps=30):
    images = iter(images)
    first = next(images)
    height, width = first.shape[:2]
    codec = "MJPG" if path.suffix == ".avi" else "mp4v"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), fps, (width, height))
    for image in chain([first], images):
        writer.write(image)
    writer.release()
    return path


def numbered(count):
    """Frames whose brightness tells which they are; `number_of` reads it back."""
    return [np.full((48, 64, 3), 20 + 5 * index, np.uint8) for index in range(count)]


def number_of(frame):
    return round((frame.image.mean() - 19) / 5)

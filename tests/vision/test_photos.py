import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from vision.photos import PhotoError, load_photo, save_photo


@pytest.fixture
def scene():
    """Four colours in RGB, so that any turn, flip or swap of channels shows."""
    pixels = np.full((64, 96, 3), 230, np.uint8)
    pixels[:32, :48] = (200, 40, 40)
    pixels[:32, 48:] = (40, 160, 60)
    pixels[32:, :48] = (30, 50, 190)
    return Image.fromarray(pixels)


def assert_shows(image, photo):
    expected = np.asarray(photo.convert("RGB"))[..., ::-1]
    assert image.dtype == np.uint8
    assert image.shape == expected.shape
    assert cv2.absdiff(image, expected.copy()).mean() < 4


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunk = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))
    return b"\x89PNG\r\n\x1a\n" + chunk + b"\0\0\0\1IDAT\0"


@pytest.mark.parametrize(
    ("name", "saved_as", "mode"),
    [
        ("a.jpg", "JPEG", "RGB"),
        ("grey.jpg", "JPEG", "L"),
        ("print.jpg", "JPEG", "CMYK"),
        ("print.tif", "TIFF", "CMYK"),
        ("alpha.png", "PNG", "RGBA"),
        ("grey-alpha.png", "PNG", "LA"),
        ("palette.gif", "GIF", "P"),
        ("fax.png", "PNG", "1"),
        ("a.webp", "WEBP", "RGB"),
        ("a.bmp", "BMP", "RGB"),
        ("really-a-png.jpg", "PNG", "RGB"),
        ("no-extension", "JPEG", "RGB"),
        ("dés à jouer 骰子.jpg", "JPEG", "RGB"),
    ],
)
def test_photos_load_however_they_were_saved(tmp_path, scene, name, saved_as, mode):
    photo = scene.convert(mode)
    photo.save(tmp_path / name, saved_as)
    assert_shows(load_photo(tmp_path / name), photo)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, Image.Transpose.FLIP_LEFT_RIGHT),
        (3, Image.Transpose.ROTATE_180),
        (5, Image.Transpose.TRANSPOSE),
        (6, Image.Transpose.ROTATE_90),
        (8, Image.Transpose.ROTATE_270),
    ],
)
def test_exif_rotation_is_undone(tmp_path, scene, suffix, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    scene.transpose(stored).save(tmp_path / f"a.{suffix}", exif=exif)
    assert_shows(load_photo(tmp_path / f"a.{suffix}"), scene)


def test_broken_exif_is_ignored(tmp_path, scene):
    scene.save(tmp_path / "a.jpg", exif=b"Exif\0\0nonsense")
    assert_shows(load_photo(tmp_path / "a.jpg"), scene)


@pytest.mark.parametrize(
    ("name", "mode", "white", "dtype"),
    [
        ("grey.png", "L", 65535, np.uint16),
        ("grey.pgm", "L", 65535, np.uint16),
        ("twelve-bit.tif", "L", 4095, np.uint16),
        ("float.tif", "L", 1, np.float32),
        ("colour.png", "RGB", 65535, np.uint16),
        ("colour.tif", "RGB", 65535, np.uint16),
    ],
)
def test_deep_pictures_are_scaled_not_clipped(tmp_path, scene, name, mode, white, dtype):
    photo = scene.convert(mode)
    levels = (np.asarray(photo) / 255 * white).astype(dtype)
    cv2.imwrite(str(tmp_path / name), levels if mode == "L" else levels[..., ::-1])
    assert_shows(load_photo(tmp_path / name), photo)


def test_what_is_cut_out_turns_grey(tmp_path, scene):
    alpha = np.full((64, 96), 255, np.uint8)
    alpha[:, :10] = 0
    scene.putalpha(Image.fromarray(alpha))
    scene.save(tmp_path / "a.png")
    image = load_photo(tmp_path / "a.png")
    assert (image[:, :10] == 128).all()
    assert image[0, 20].tolist() == [40, 40, 200]


@pytest.mark.slow
def test_fifty_megapixels_load(tmp_path):
    Image.new("L", (8660, 5774), 90).save(tmp_path / "big.jpg")
    assert load_photo(tmp_path / "big.jpg").shape == (5774, 8660, 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"two fives and a six\n", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
        (b"\0\0\0\x18ftypisom\0\0\0\0isomavc1", "dicewatch watch"),
        (b"\xff\xd8\xff\xe0\0\x10JF", "cut off"),
        (png_claiming(10_001, 10_000), "100 megapixels"),
        (png_claiming(60_000, 60_000), "100 megapixels"),
    ],
    ids=range(8),
)
def test_bad_files_are_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.jpg").write_bytes(content)
    with pytest.raises(PhotoError, match=rf"bad\.jpg: .*{cause}"):
        load_photo(tmp_path / "bad.jpg")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "bmp", "gif"])
def test_half_a_photo_is_refused(tmp_path, suffix, capfd):
    path = tmp_path / f"half.{suffix}"
    save_photo(path, np.random.default_rng(0).integers(0, 255, (64, 96, 3), np.uint8))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(PhotoError, match="cut off"):
        load_photo(path)
    assert capfd.readouterr().err == ""


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(PhotoError, match="no such file"):
        load_photo(tmp_path / "gone.jpg")
    with pytest.raises(PhotoError, match="folder"):
        load_photo(tmp_path)


def test_a_photo_that_cannot_be_saved_is_named(tmp_path):
    with pytest.raises(PhotoError, match=r"a\.jpg: cannot be written"):
        save_photo(tmp_path / "nowhere" / "a.jpg", np.zeros((4, 4, 3), np.uint8))

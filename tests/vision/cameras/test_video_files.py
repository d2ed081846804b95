import struct
import threading
import time
from contextlib import closing

import av
import cv2
import numpy as np
import pytest

from tests.videos import number_of, numbered, write_video
from vision.cameras import CameraError, VideoFile, open_camera


def test_unpaced_a_file_gives_every_frame_on_its_own_clock(tmp_path):
    path = write_video(tmp_path / "dés 12:30.avi", numbered(20), fps=10)
    with closing(open_camera(str(path), paced=False)) as video:
        frames = list(video.frames())
    assert [number_of(frame) for frame in frames] == list(range(20))
    assert [frame.at for frame in frames] == pytest.approx([index / 10 for index in range(20)])


@pytest.mark.slow
def test_a_variable_frame_rate_keeps_its_timestamps(data):
    with closing(VideoFile(data / "clips/fabsousa-webcam/dice_roll.mp4")) as video:
        times = [frame.at for frame in video.frames()]
    assert [times[33], times[83], times[174]] == pytest.approx([1.5, 3.17, 8.86], abs=0.01)


def test_a_phone_held_upright_plays_upright(tmp_path):
    path = write_video(tmp_path / "phone.mp4", numbered(3))
    content = bytearray(path.read_bytes())
    matrix = content.index(b"tkhd") + 44
    content[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)  # a quarter turn
    path.write_bytes(content)
    with closing(VideoFile(path)) as video:
        assert next(video.frames()).image.shape == (64, 48, 3)


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    path = write_video(tmp_path / "old.avi", numbered(3))
    content = path.read_bytes()
    assert b"Lavf" in content  # the name of the program that wrote it
    path.write_bytes(content.replace(b"Lavf", "Dés!".encode("latin-1")))
    with closing(VideoFile(path)) as video:
        assert len(list(video.frames())) == 3


def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path):
    path = tmp_path / "long sound.mkv"
    with av.open(path, "w") as container:
        video, sound = container.add_stream("mpeg4", 25), container.add_stream("flac", 8000)
        video.codec_context.width, video.codec_context.height = 64, 48
        for frame in [*(av.VideoFrame.from_ndarray(each, "bgr24") for each in numbered(25)), None]:
            container.mux(video.encode(frame))
        hiss = np.random.default_rng(0).integers(-999, 999, (1, 2 * 8000 * 5), np.int16)
        samples = av.AudioFrame.from_ndarray(hiss)
        samples.rate, samples.pts = 8000, 0
        container.mux(sound.encode(samples) + sound.encode(None))
    with closing(VideoFile(path)) as whole:
        assert len(list(whole.frames())) == 25
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 8])
    with closing(VideoFile(path)) as cut, pytest.raises(CameraError, match="cut off"):
        list(cut.frames())


def test_a_paced_file_never_runs_ahead_of_its_clock(tmp_path):
    path = write_video(tmp_path / "a.avi", numbered(10), fps=50)
    with closing(open_camera(str(path))) as camera:
        began = time.monotonic()
        leads = [frame.at - (time.monotonic() - began) for frame in camera.frames()]
    assert max(leads) < 0.001


def test_a_slow_consumer_misses_frames_but_not_the_last(tmp_path):
    path = write_video(tmp_path / "a.avi", numbered(40), fps=200)
    others = set(threading.enumerate())
    with closing(open_camera(str(path))) as camera:
        frames = camera.frames()
        seen = [next(frames)]
        for player in set(threading.enumerate()) - others:
            player.join()  # so slow that the file ends meanwhile
        seen += frames
    assert len(seen) <= 2
    assert number_of(seen[-1]) == 39


def test_closing_from_another_thread_ends_the_frames(tmp_path):
    camera = open_camera(str(write_video(tmp_path / "slow.avi", numbered(40), fps=1)))
    frames = camera.frames()
    next(frames)
    threading.Timer(0.01, camera.close).start()
    assert len(list(frames)) < 39


@pytest.mark.parametrize("paced", [False, True])
def test_a_cut_off_file_plays_what_it_has_and_then_says_so(tmp_path, paced, capfd):
    path = write_video(tmp_path / "cut.avi", numbered(40), fps=30)
    content = path.read_bytes()
    path.write_bytes(content[: content.index(b"movi") + 1200])
    with closing(open_camera(str(path), paced)) as camera:
        frames = camera.frames()
        next(frames)
        with pytest.raises(CameraError, match=r"cut\.avi: the video is cut off"):
            list(frames)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "empty"),
        ("noise.mp4", b"not a video" * 100, "not a video"),
        ("notes.txt", b"two fives and a six\n" * 500, "not a video"),
        ("photo.jpg", cv2.imencode(".jpg", numbered(1)[0])[1].tobytes(), "dicewatch read"),
    ],
    ids=range(4),
)
def test_other_files_are_refused_in_one_line(tmp_path, name, content, cause, capfd):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CameraError, match=f"{name}: .*{cause}"):
        open_camera(str(tmp_path / name))
    assert capfd.readouterr() == ("", "")


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(CameraError, match="Name a video file"):
        open_camera(str(tmp_path))


@pytest.mark.parametrize("source", ["webcam", "usb:x", "usb:-1", "", "x" * 5000], ids=range(5))
def test_an_unknown_source_lists_the_choices(source):
    with pytest.raises(CameraError, match="auto, pi, usb:N, demo, phone"):
        open_camera(source)

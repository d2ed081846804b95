"""macOS lets a program use a camera only once its user has agreed.

OpenCV puts the question, but does not wait for the answer: it fails as if there were no camera.
"""

import ctypes
import time

from vision.cameras.camera import CameraError

NOT_YET_ASKED, ALLOWED = 0, 3  # of AVAuthorizationStatus; the two between are refusals
ANSWER_SECONDS = 15.0


def wait_for_permission() -> None:
    """After OpenCV has asked. Raises CameraError unless the answer is yes."""
    deadline = time.monotonic() + ANSWER_SECONDS
    while (status := permission()) == NOT_YET_ASKED and time.monotonic() < deadline:
        time.sleep(0.2)
    if status == NOT_YET_ASKED:
        raise CameraError("macOS is asking whether your terminal may use the camera. Allow it.")
    if status != ALLOWED:
        raise CameraError(
            "macOS does not let your terminal use the camera. Allow it in System Settings, "
            "under Privacy & Security and then Camera, and start dicewatch again."
        )


def permission() -> int:
    """[AVCaptureDevice authorizationStatusForMediaType:AVMediaTypeVideo]"""
    foundation = ctypes.CDLL("/System/Library/Frameworks/AVFoundation.framework/AVFoundation")
    runtime = ctypes.CDLL("/usr/lib/libobjc.A.dylib")
    pointer = ctypes.c_void_p
    find = ctypes.CFUNCTYPE(pointer, ctypes.c_char_p)
    send = ctypes.CFUNCTYPE(ctypes.c_long, pointer, pointer, pointer)(("objc_msgSend", runtime))
    return int(
        send(
            find(("objc_getClass", runtime))(b"AVCaptureDevice"),
            find(("sel_registerName", runtime))(b"authorizationStatusForMediaType:"),
            pointer.in_dll(foundation, "AVMediaTypeVideo"),
        )
    )

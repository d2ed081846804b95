"""Makes libcamera's virtual camera enough like a Pi's for picamera2 to take it.

The virtual camera has no raw stream and no frame rate, gives only NV12, wants that in two planes,
and never marks a frame as good. On a Pi, the sensor and its image processor see to all this. The
rest of picamera2, and all of dicewatch, run as they are.
"""

import time

import cv2
import libcamera
from picamera2 import CompletedRequest, Picamera2

FRAME_SECONDS = 0.1

configure, process = Picamera2.configure_, Picamera2.process_requests
allot = libcamera.FrameBuffer.__init__
asked = {}


def raw_modes(camera):
    return [{"format": "NV12", "size": camera.camera_properties["PixelArrayActiveAreas"][0][2:]}]


def note_the_formats(camera, configuration):
    asked.update({name: configuration[name]["format"] for name in ("main", "lores")})
    configure(camera, configuration)


def allot_two_planes(buffer, planes):
    (grey,) = planes
    whole, grey.length = grey.length, grey.length * 2 // 3
    colour = libcamera.FrameBuffer.Plane(grey.fd, grey.length, whole - grey.length)
    allot(buffer, [grey, colour])


def process_in_time(camera, display):
    time.sleep(FRAME_SECONDS)
    process(camera, display)


def make_array(request, name):
    planes = request.make_buffer(name).reshape(-1, request.config[name]["stride"])
    if asked[name] == "RGB888":
        return cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_NV12)
    assert asked[name] == "YUV420"
    return planes  # whose grey is laid out the same


Picamera2._get_raw_modes = raw_modes
Picamera2.configure_ = note_the_formats
libcamera.FrameBuffer.__init__ = allot_two_planes
Picamera2.process_requests = process_in_time
CompletedRequest.make_array = make_array
libcamera.FrameMetadata.status = libcamera.FrameMetadata.Status.Success

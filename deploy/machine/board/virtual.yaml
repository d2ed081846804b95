# libcamera's virtual camera, with the two sizes that PiCamera asks of such a sensor.
"Virtual0":
  supported_formats:
    - {width: 640, height: 480}
    - {width: 512, height: 384}
  frames:
    path: /source/pi_app/appliance/known-dice.jpg

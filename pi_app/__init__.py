"""The table, its journal, the page, the cues and the command line."""

from vision.moved import keep_old_paths

keep_old_paths(
    __name__,
    {
        "access_links": "access.links",
        "album": "storage.pictures",
        "announcer": "cues.announcer",
        "backlog": "table.backlog",
        "board": "pins.hardware",
        "button": "pins.button",
        "calibration_file": "calibration.file",
        "calibration_mat": "calibration.mat",
        "dimmer": "pins.dimmer",
        "hotspot": "appliance.hotspot",
        "journal": "storage.journal",
        "legend": "cues.legend",
        "lights": "cues.beats",
        "lookout": "camera.loop",
        "memory": "appliance.memory",
        "power": "appliance.power",
        "questions": "table.questions",
        "records": "table.records",
        "scorer": "table.scorer",
        "sighting": "storage.sighting",
        "stacking_calls": "stacking.calls",
        "stacking_demo": "stacking.demo_players",
        "stacking_order": "stacking.order",
        "stations": "table.stations",
        "systemd": "appliance.systemd",
        "wiring": "pins.wiring",
    },
)

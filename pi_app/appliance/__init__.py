"""Life on a Pi: systemd, the power switch, the hotspot and memory."""

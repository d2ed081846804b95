"""A table on an MQTT broker: what it publishes there, for the hall and for Home Assistant."""

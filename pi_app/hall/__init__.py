"""The organiser's screen: many tables, heard through an MQTT broker."""

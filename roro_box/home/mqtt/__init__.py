"""Devices on an MQTT broker, and the box as one of them."""

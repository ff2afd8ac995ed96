"""Commands for the devices of the house."""

"""The devices of the house, and the ways in which they are reached."""

"""A satellite in software, as strict as the stock xiaozhi firmware.

It shares no protocol code with the box, so that a mistake on one side shows on the other.
"""

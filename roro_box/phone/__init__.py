"""A mobile phone, of which the box is the hands-free unit; its numbers and contacts."""

"""Tells channels, once each, what opens and closes in the reports of a monitor."""

"""From a request to a report: the one way in."""

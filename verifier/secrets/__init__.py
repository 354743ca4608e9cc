"""All that decides what may be shown or stored."""

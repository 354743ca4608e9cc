"""From chosen findings to what would fix them. Nothing here writes to a target."""

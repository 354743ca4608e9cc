"""The `config` commands, which explain configuration as it is declared. They read no target."""

NOT_LIVE = "This describes declared configuration. It proves nothing about live state."

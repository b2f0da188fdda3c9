"""Every option once, the parsing of its value, and the YAML config."""

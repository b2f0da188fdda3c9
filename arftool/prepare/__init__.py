"""From a table and the settings to a dataset of arrays."""

"""The best cut, interval or group of levels of each node, on each variable."""

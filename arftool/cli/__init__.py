"""The arf command: parse, call the API, print."""

"""The sections of a report, one to a file. Each yields flowables for one chapter."""

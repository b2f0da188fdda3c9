"""The simulation study: false findings, recovery and coverage, beside four peers."""

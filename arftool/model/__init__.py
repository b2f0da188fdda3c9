"""What an analysis finds, as frozen data, and the file that holds it."""

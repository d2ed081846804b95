"""Takes frames from the camera to a watcher, and what it sees to the table."""

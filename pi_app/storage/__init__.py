"""The data folder: the journal, the pictures, and the one way to write a file."""

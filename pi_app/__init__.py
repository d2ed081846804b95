"""The table, its journal, the page, the cues and the command line."""

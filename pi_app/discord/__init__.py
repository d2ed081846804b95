"""Posts rolls and results to a Discord webhook."""

"""Watches towers being built at the players' stations. It knows nothing of any game's rules."""

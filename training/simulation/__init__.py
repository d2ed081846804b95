"""Simulated play: rigid-body throws, hands and light, filmed by the ray caster."""

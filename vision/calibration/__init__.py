"""Finds the table's plane, scale and stations, from printed markers or from taps."""

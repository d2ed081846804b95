"""A small ray caster for dice, hands, trays and the clutter of a table."""

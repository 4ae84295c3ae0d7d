"""Slots, their values and spellings, and finding mentions of them."""

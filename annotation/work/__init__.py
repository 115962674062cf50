"""Seats on items, and the answers that fill them."""

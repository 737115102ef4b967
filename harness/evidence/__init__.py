"""Signed, hash-chained RGE envelopes: writing, storing and verifying them."""

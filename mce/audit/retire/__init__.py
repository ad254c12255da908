"""Whole notes: which are likeliest to be garbage, and the card by which a reader decides on each."""

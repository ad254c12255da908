"""What agents have written down: stores, notes, instruction files and the claims in them."""

"""What a seat is shown, as arrays."""

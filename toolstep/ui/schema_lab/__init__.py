"""The Schema lab. `parts` has the pieces that other pages embed."""

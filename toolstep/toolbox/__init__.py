"""Loading tools, their schemas and lint, and running them."""

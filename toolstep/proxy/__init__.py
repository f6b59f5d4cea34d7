"""A proxy that captures an app's requests and restores the reasoning that they dropped."""

"""The tool-calling loop: what comes next, performing it, and saving every step."""

"""Loading tools, their schemas and lint, and running them.

Start at `catalog`, which lists the tools, and `execute`, which runs one call. `sources` and
`pasted` are where tools come from, `python` runs their code, and `styles` writes one function five
ways. `lint` finds the faults that a schema shows, and `traps` those that only the live Python
shows, which for a paste is in another process.
"""

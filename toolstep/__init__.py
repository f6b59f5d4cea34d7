"""A playground and step debugger for LLM tool calling."""

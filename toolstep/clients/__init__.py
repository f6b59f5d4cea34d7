"""Sending one request through a real LangChain client, and capturing the wire."""

"""The rules that providers apply to a request, their repairs, and reading pasted text."""

"""Reading and calling the Python behind a tool."""

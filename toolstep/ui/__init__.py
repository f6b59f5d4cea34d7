"""The Streamlit front end: drawing only."""

"""Records, wire shapes, provider profiles, settings and guards. No LangChain, no Streamlit."""

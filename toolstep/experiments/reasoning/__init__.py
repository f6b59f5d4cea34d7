"""DeepSeek's reasoning_content 400, reproduced and fixed by real runs."""

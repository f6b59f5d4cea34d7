"""An offline DeepSeek: its protocol exactly, and a small planner in place of the model."""

"""The Compare page, and runs side by side for other pages to draw."""

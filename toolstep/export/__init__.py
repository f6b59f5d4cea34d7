"""Taking a run out of toolstep, and bringing one in."""

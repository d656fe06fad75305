"""`select`: a small nested sweep on one file, and what it found."""

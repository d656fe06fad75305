"""One dataset in, a feature list with an honest score out."""

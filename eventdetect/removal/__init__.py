"""What went in can come out: listing what is stored, forgetting it, letting it expire, and moving it."""

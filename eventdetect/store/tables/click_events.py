"""What ECO found."""

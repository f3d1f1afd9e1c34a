"""Results as saved state and as text."""

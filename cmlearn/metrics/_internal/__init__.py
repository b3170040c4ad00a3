"""What keeps the metrics safe and quick, set apart so that they can read as definitions."""

"""Reading notebooks, and repairing a submission to fit its master."""

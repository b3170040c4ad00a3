"""nbgrader's gradebook.db: automatic scores go in, and come out beside people's marks."""

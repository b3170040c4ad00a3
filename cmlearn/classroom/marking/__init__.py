"""A page for marking written answers, one question at a time across the class."""

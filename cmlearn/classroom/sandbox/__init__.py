"""The grader's side of a student's process: starting it, asking it things, and stopping it."""

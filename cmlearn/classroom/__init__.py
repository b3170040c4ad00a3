"""Teaching with nbgrader: a course folder, its assignments, and fair, confined grading."""

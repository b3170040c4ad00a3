"""What runs in the same process as a student's code.

Nothing here may import `cmlearn.exercises`: whatever is in this process, the student can read.
"""

"""From a submitted notebook to marks: read it, repair it, run it, judge it."""

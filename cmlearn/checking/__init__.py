"""The machinery that judges an answer. The exercises themselves are in `cmlearn.exercises`."""

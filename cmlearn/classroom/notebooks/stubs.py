"""What a learner finds where a master has its solution."""

from traitlets.config import Config


def stub_config() -> Config:
    """A comment only: nbgrader's usual `raise` would stop Run All at the first exercise."""
    config = Config()
    config.ClearSolutions.code_stub = {"python": "# YOUR CODE HERE"}
    config.ClearSolutions.text_stub = "YOUR ANSWER HERE"
    return config

"""A learner's workspace: a folder that holds a welcome page and their copy of each lesson."""

from cmlearn.workspace.layout import Change, choose_folder, find_lesson, fresh_copy, lay_out
from cmlearn.workspace.welcome import WELCOME

__all__ = ["WELCOME", "Change", "choose_folder", "find_lesson", "fresh_copy", "lay_out"]

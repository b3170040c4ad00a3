"""Write out lesson 1 with its pictures, for GitHub: python assets/first-lesson/rebuild.py"""

import re
import shutil
from pathlib import Path

from cmlearn.syllabus import LESSONS
from cmlearn.website.reading.transcript import transcript

HERE = Path(__file__).resolve().parent
NOTE = (
    "> This page is for reading, and is made by `rebuild.py`. To move the pictures and have your\n"
    "> answers checked, [start the course](../../README.md).\n\n"
)

if __name__ == "__main__":
    shutil.rmtree(HERE / "pictures", ignore_errors=True)
    # GitHub rewrites a srcset's relative path, so leave it nothing but the path.
    page = re.sub(r'(srcset="\S+) \S+x"', r'\1"', transcript(LESSONS[0], HERE))
    (HERE / "README.md").write_text(NOTE + page, encoding="utf-8")

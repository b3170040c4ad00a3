"""Publishing: results as a spreadsheet, a page for each student, a class page and LMS imports."""

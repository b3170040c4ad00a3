"""Reading the tables that users bring, and writing ones that are safe to open in a spreadsheet."""

from cmlearn.tables.reading import parse_table, read_table
from cmlearn.tables.table import Column, Table, fold
from cmlearn.tables.writing import csv_text

__all__ = ["Column", "Table", "csv_text", "fold", "parse_table", "read_table"]

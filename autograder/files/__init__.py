"""Reading and writing files: text, spreadsheets, and the numbers and dates that people type."""

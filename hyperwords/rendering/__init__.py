"""What results and reports are made of, and the forms that they are written in: text, rows, JSON and pages."""

"""A finished explanation as a report, a figure or a spreadsheet."""

"""Files, tables and JSON as rows, whatever they are about."""

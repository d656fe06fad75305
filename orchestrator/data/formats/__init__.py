"""One reader per file format. Each checks the size limits first and returns a `Table`."""

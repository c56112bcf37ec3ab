"""Studies in a browser: the file, each participant's pages, and the results."""

"""One reader for each format. Each takes a file's bytes and the options, and returns a graph's parts."""

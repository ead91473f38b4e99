"""The command line. It parses arguments, calls the Python functions, and prints."""

"""The questions that a designer asks of a rule, each answered as a tidy frame."""

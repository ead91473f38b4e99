"""The built-in rules, a file each, and the mechanics that they share."""

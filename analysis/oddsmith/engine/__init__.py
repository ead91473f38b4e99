"""Rules, the rulebook, and the evaluators that run them. Nothing here knows a game."""

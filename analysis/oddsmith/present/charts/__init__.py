"""The kinds of chart. Each plans a `Chart` from an answer; `plots` chooses and draws it."""

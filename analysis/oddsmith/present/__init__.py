"""Tables, plots, reports and widgets. They only present what `study` has found."""

"""Tables, figures, verdicts and the report, made from records alone."""

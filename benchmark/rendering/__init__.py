"""From summaries to tables and figures."""

"""Plain records in, tables and statistics out."""

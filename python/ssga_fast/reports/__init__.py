"""Rankings and HTML pages, for stored results and for the two papers."""

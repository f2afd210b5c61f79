"""State in, lines of text out. `frame.draw` puts the other views together."""

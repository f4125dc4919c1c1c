"""`python -m engine edit`: a level editor, with a timeline that runs both ways. It needs the extra `editor`."""

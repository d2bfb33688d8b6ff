"""What an open session is told about the other sessions that work beside it."""

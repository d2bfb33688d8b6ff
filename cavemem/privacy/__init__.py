"""What is kept out of memory: secrets, private spans, excluded files and projects."""

"""What is said to a model: briefings, and the frame around them."""

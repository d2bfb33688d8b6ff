"""What the commands share for printing and completing."""

"""The cavemem adapter for Visual Studio Code."""

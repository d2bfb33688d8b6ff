"""The cavemem adapter for Qwen Code."""

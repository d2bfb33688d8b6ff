"""Wiring cavemem into OpenCode."""

from cavemem_opencode.product import Product

_PRODUCT = Product("opencode", "OpenCode", "https://opencode.ai/config.json", "1.19.5 and 2.2.5")

cavemem_ide = _PRODUCT.ide
cavemem_register_mcp = _PRODUCT.server
cavemem_register_hooks = _PRODUCT.plugin
cavemem_doctor_checks = _PRODUCT.findings
cavemem_transcripts = _PRODUCT.history

"""Wiring cavemem into Kilo, a fork of OpenCode."""

from cavemem_opencode.product import Product

_PRODUCT = Product("kilo", "Kilo", "https://app.kilo.ai/config.json", "7.7.9")

cavemem_ide = _PRODUCT.ide
cavemem_register_mcp = _PRODUCT.server
cavemem_register_hooks = _PRODUCT.plugin
cavemem_doctor_checks = _PRODUCT.findings
cavemem_transcripts = _PRODUCT.history

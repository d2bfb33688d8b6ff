"""The `cavemem` command. Each subcommand has a module in `commands/`."""

"""The `cavemem` command: a module for each subcommand, loaded when it is used."""

"""`cavemem completion`."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a script that completes commands in your shell.

    \b
    bash        in ~/.bashrc:    eval "$(cavemem completion bash)"
    zsh         in ~/.zshrc:     eval "$(cavemem completion zsh)"
    fish        in config.fish:  cavemem completion fish | source
    powershell  in $PROFILE:     cavemem completion powershell | Out-String | iex

    In zsh, the line must come after `autoload -Uz compinit && compinit`.
    """
    script = get_completion_class(shell)
    assert script
    click.echo(script(ctx.find_root().command, {}, "cavemem", "_CAVEMEM_COMPLETE").source())

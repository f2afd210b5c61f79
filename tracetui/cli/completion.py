"""`tracetui completion`: a completion script made from the commands' own parsers."""

import argparse

from tracetui.cli import COMMANDS, command_parser

EXAMPLE = "tracetui completion bash > ~/.local/share/bash-completion/completions/tracetui"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh"), help="the shell to complete in")


def run(args: argparse.Namespace) -> int:
    import shtab

    parser = argparse.ArgumentParser(prog="tracetui")
    parser.add_argument("--version", action="store_true", help="show the version")
    commands = parser.add_subparsers()
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, parents=[command_parser(name)], add_help=False)
        for action in command._actions:
            if action.dest == "sources":
                vars(action)["complete"] = shtab.FILE
    script = shtab.complete(parser, args.shell)
    # The default command takes files where the others have their name.
    print(script.replace("complete -o filenames", "complete -o default -o filenames"))
    return 0

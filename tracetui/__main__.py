from tracetui.cli import program

raise SystemExit(program())

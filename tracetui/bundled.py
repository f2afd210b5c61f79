"""Where the themes and sample traces are."""

from pathlib import Path


def folder(name: str) -> Path:
    """A wheel holds the folder inside the package; a clone holds it beside the package."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name

"""The values that a call held under a credential's name, which must not be quoted anywhere else either."""

from collections.abc import Iterable

from tracetui.model import Step
from tracetui.payloads import leaves
from tracetui.plain import is_secret_key


def credentials(steps: Iterable[Step]) -> set[str]:
    found = (pair for step in steps for pair in leaves([step.arguments, step.result]))
    return {str(leaf) for path, leaf in found if leaf and any(is_secret_key(str(key)) for key in path)}

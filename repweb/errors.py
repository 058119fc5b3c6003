from collections.abc import Mapping, Sequence


class UserError(Exception):
    """A failure whose message names the cause for the user; shown as is, with no traceback."""


def field_problems(errors: Mapping[str, Sequence[object]]) -> str:
    """A form's or a model's errors on one line: the first for each field, after its name."""
    return " ".join(f"{name}: {messages[0]}" for name, messages in errors.items())

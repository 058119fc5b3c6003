"""The methods that were named on purpose. Each version hands them on to the next."""

from dataclasses import dataclass, field

from classifier.tasks import DIMENSION_METHODS, FILTER_METHODS, HYBRID
from repweb.errors import UserError

KNOWN_METHODS = {"filter_method": FILTER_METHODS, "dimension_method": DIMENSION_METHODS}


def checked_methods(**named: str) -> dict[str, str]:
    """Leaves out the blank ones."""
    for setting, method in named.items():
        if method and method not in KNOWN_METHODS[setting]:
            known = ", ".join(KNOWN_METHODS[setting])
            raise UserError(f"Unknown {setting.replace('_', ' ')} {method!r}. Choose from {known}.")
    return {setting: method for setting, method in named.items() if method}


@dataclass(frozen=True)
class NamedMethods:
    """Each dictionary of methods has some keys of `KNOWN_METHODS`."""

    shared: dict[str, str] = field(default_factory=dict)
    by_entity: dict[str, dict[str, str]] = field(default_factory=dict)  # by id, as JSON keeps it

    def of(self, entity_id: int | None) -> tuple[str, str]:
        """The filter method and the dimension method."""
        named = self.shared | self.by_entity.get(str(entity_id), {})
        return named.get("filter_method", HYBRID), named.get("dimension_method", HYBRID)

    def naming(self, named: dict[str, str], entity_id: int | None) -> NamedMethods:
        """A method named for all entities also replaces those named for single ones."""
        if entity_id is not None:
            shared, key = self.shared, str(entity_id)
            by_entity = self.by_entity | {key: self.by_entity.get(key, {}) | named}
        else:
            shared = self.shared | named
            by_entity = {
                key: {setting: method for setting, method in own.items() if setting not in named}
                for key, own in self.by_entity.items()
            }
        return NamedMethods(shared, {key: own for key, own in by_entity.items() if own})

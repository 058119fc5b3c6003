"""Which model serves an entity. Models are read from PostgreSQL once in each process."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from classifier.tasks import HYBRID
from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.training.methods import NamedMethods
from repweb.training.models import STARTER, ModelVersion, Trigger
from repweb.training.requests import start_retraining

if TYPE_CHECKING:
    from classifier.model import Model


class UnreadableVersion(UserError):
    pass


def live_versions(entities: Iterable[Entity]) -> dict[int, ModelVersion | None]:
    """By the entity's id. None is the starter."""
    versions = ModelVersion.objects.filter(is_live=True).defer("scores", "comparison")
    live = {(version.is_sample, version.entity_id): version for version in versions}
    return {
        entity.pk: live.get((entity.is_sample, entity.pk)) or live.get((entity.is_sample, None))
        for entity in entities
    }


def live_version(entity: Entity) -> ModelVersion | None:
    return live_versions([entity])[entity.pk]


def version_id(version: ModelVersion | None) -> int:
    return version.pk if version else STARTER


def model_of(version: ModelVersion | None) -> Model:
    from classifier.model import Model  # slow to import

    return _read(version.pk, version.created_at) if version else Model.starter()


@lru_cache(maxsize=4)
def _read(pk: int, created_at: datetime) -> Model:
    """`created_at` tells apart two versions of one number, before and after a restore."""
    from classifier.model import Model, UnreadableModel

    weights = ModelVersion.objects.filter(pk=pk).values_list("weights", flat=True).first()
    try:
        return Model.from_bytes(bytes(weights or b""))
    except UnreadableModel as error:
        message = f"Version {pk} is damaged or from another release, and cannot be used."
        raise UnreadableVersion(message) from error


def is_readable(version: ModelVersion | None) -> bool:
    try:
        model_of(version)
    except UnreadableVersion:
        return False
    return True


def live_model(entity: Entity) -> Model:
    """For requests, which cannot wait for a rebuild: it starts one and raises a `UserError`."""
    try:
        return model_of(live_version(entity))
    except UnreadableVersion as error:
        start_retraining(None, trigger=Trigger.REBUILD)
        message = "The model is being rebuilt from the labels. Try again in a moment."
        raise UnreadableVersion(message) from error


def methods_of(version: ModelVersion | None, entity_id: int | None) -> tuple[str, str]:
    """The filter and dimension methods really used: hybrid stands in for one with no labels."""
    if version is None:
        return HYBRID, HYBRID
    named = NamedMethods(**version.named_methods).of(entity_id)
    filter_method, dimension_method = (
        method if method in version.fitted_methods else HYBRID for method in named
    )
    return filter_method, dimension_method


def methods_for(entity: Entity) -> tuple[str, str]:
    return methods_of(live_version(entity), entity.pk)


def methods_of_prediction(entity_id: int, version_id: int | None) -> tuple[str, str]:
    """Those behind a stored prediction; blank for a mention that has none yet."""
    if version_id is None:
        return "", ""
    return methods_of(ModelVersion.objects.filter(pk=version_id).first(), entity_id)


def named_methods(is_sample: bool) -> NamedMethods:
    """What the next training keeps to, unless it is told otherwise."""
    live = {
        version.entity_id: NamedMethods(**version.named_methods)
        for version in ModelVersion.objects.filter(is_live=True, is_sample=is_sample)
    }
    shared = live.pop(None, NamedMethods())
    by_entity = shared.by_entity | {
        str(entity_id): own.by_entity.get(str(entity_id), {}) for entity_id, own in live.items()
    }
    return NamedMethods(shared.shared, {key: own for key, own in by_entity.items() if own})

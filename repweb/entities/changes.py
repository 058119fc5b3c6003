"""Saves an entity, and brings what depends on it up to date."""

from django.db import transaction
from django.dispatch import Signal

from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue

# Sent with `entity` and `job` by the job that follows a change to what the classifier is told.
profile_changed = Signal()


@transaction.atomic
def save_entity(entity: Entity) -> Job | None:
    """Returns the job that updates the entity's stored mentions, if they need it."""
    entity.handles = list(dict.fromkeys(handle.lstrip("@").lower() for handle in entity.handles))
    before = Entity.objects.filter(pk=entity.pk).first()
    entity.save()
    if before is None or not entity.mentions.exists():
        return None
    reclassify = before.profile(with_context=False) != entity.profile(with_context=False)
    if not reclassify and before.time_zone == entity.time_zone:
        return None
    return enqueue(
        "entities.refresh",
        {"entity_id": entity.pk, "reclassify": reclassify},
        title=f"Update {entity.name}",
        serial=f"entity-{entity.pk}",
    )

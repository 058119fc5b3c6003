"""Decides which entities each row is about."""

from django.db import IntegrityError, transaction

from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.imports.matching import Matcher
from repweb.imports.models import Upload
from repweb.imports.reading import Post, Refused

MAX_NEW_ENTITIES = 1000
NAMES_NO_ENTITY = "It names no known entity."
NOTHING_MATCHES = (
    "No row names a known entity, and the file has no entity column. "
    "Say which entity it is about, or add the entities first."
)


def name_key(name: str) -> str:
    return " ".join(name.lower().split())


class Assigner:
    """By the name given for the whole file, else by the row's own column, else by matching."""

    def __init__(
        self, entity_name: str = "", upload: Upload | None = None, *, is_sample: bool = False
    ) -> None:
        self.entity_name = entity_name
        self._upload = upload
        self._is_sample = is_sample
        entities = list(Entity.objects.defer("context"))
        self.candidates = [entity for entity in entities if entity.is_sample == is_sample]
        self._matcher = Matcher(self.candidates)
        self._by_name: dict[str, Entity | None] = {}
        for entity in self.candidates:
            for other in (entity.full_name, *entity.aliases):
                # A name that two entities share stands for neither.
                shared = self._by_name.get(name_key(other), entity) != entity
                self._by_name[name_key(other)] = None if shared else entity
        self._by_name |= {name_key(entity.name): entity for entity in entities}

    def known(self, name: str) -> Entity | None:
        return self._by_name.get(name_key(name))

    def matches(self, post: Post) -> list[int]:
        return sorted(self._matcher.match(post.text, post.author))

    def entity_ids(self, post: Post) -> list[int]:
        """Makes an entity that is named but unknown."""
        if name := self.entity_name or post.entity:
            return [(self.known(name) or self._create(" ".join(name.split()))).pk]
        return self.matches(post)

    def _create(self, name: str) -> Entity:
        assert self._upload
        if self._upload.new_entities.count() >= MAX_NEW_ENTITIES:
            raise Refused(
                f"The entity column names more than {MAX_NEW_ENTITIES:,} new entities. "
                "Choose another column, or add the entities first."
            )
        try:
            with transaction.atomic():
                entity = Entity.objects.create(name=name, is_sample=self._is_sample)
                self._upload.new_entities.add(entity)
        except IntegrityError:  # another import has just made it
            entity = Entity.objects.get(name__iexact=name)
        self._by_name[name_key(name)] = entity
        return entity


def entity_called(name: str) -> Entity:
    """For a command's `--entity`: by its name, full name or an alias."""
    if name and (entity := Assigner().known(name)):
        return entity
    raise UserError(f"There is no entity called “{name}”.")

"""Reads the files given to `evaluate`, storing nothing."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from classifier.evaluation.datasets import (
    Record,
    is_replab,
    read_entities,
    read_records,
    replab_ids,
)
from classifier.posts import EntityProfile, Example, Post
from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.imports.reading import read_posts


def known_entities(path: Path | None) -> dict[str, EntityProfile]:
    """Those of the file, and for other names the stored ones."""
    stored = {entity.name: entity.profile() for entity in Entity.objects.filter(is_sample=False)}
    return stored | (read_entities(path) if path else {})


def read_labelled(paths: Sequence[Path], entities: Mapping[str, EntityProfile]) -> list[Record]:
    """RepLab's own files are joined with each other; any other is read as an upload would be."""
    official = [path for path in paths if is_replab(path)]
    records = read_records(official, entities) if official else []
    by_name = {name.casefold(): profile for name, profile in entities.items()}
    ids = replab_ids(entities)
    for path in paths:
        if path in official:
            continue
        for row in read_posts(path):
            if row.unread_labels:
                raise UserError(f"{path}, line {row.line}: {row.unread_labels[0]}")
            entity = by_name.setdefault(row.entity.casefold(), EntityProfile(row.entity))
            post = Post(entity, row.text, row.author, row.language, row.urls)
            entity_id = ids.get(entity.name, entity.name)
            records.append(Record(entity_id, row.tweet_id, Example(post, row.labels)))
    return records

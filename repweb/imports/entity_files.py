"""Creates and updates entities from a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from django.core.exceptions import ValidationError
from django.db import transaction

from repweb.entities.changes import save_entity
from repweb.entities.models import Entity
from repweb.errors import field_problems
from repweb.imports.reading import Options, Refused, SetAside, containers, values
from repweb.imports.reading.columns import list_columns
from repweb.imports.reading.files import damage_refused, tables_in
from repweb.imports.reading.layouts import column_key
from repweb.imports.reading.limits import BadRow
from repweb.imports.reading.records import Table
from repweb.imports.reading.text import tidy
from repweb.jobs.models import Job
from wikidata_index.titles import title_in

_HEADINGS = {
    "name": "name entity entity_name company nombre entidad empresa",
    "full_name": "full_name nombre_completo",
    "aliases": "aliases alias",
    "handles": "handles handle",
    "domain": "domain industry sector dominio",
    "description": "description descripcion",
    "wikipedia": "wikipedia wikipedia_article wikipedia_url",
}
_KEYS = {name: [column_key(word) for word in words.split()] for name, words in _HEADINGS.items()}
_KNOWN = frozenset(key for keys in _KEYS.values() for key in keys)


@dataclass
class EntityImport:
    entities: list[Entity] = field(default_factory=list)
    created: int = 0
    updated: int = 0
    rejected: list[str] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)  # update the mentions of changed entities

    def __str__(self) -> str:
        return (
            f"{self.created:,} entities added, {self.updated:,} updated, "
            f"{len(self.rejected):,} rejected."
        )


def _items(cell: str) -> list[str]:
    """Commas separate only where nothing else does, since a name may hold one."""
    separator = r"[;|\n]" if re.search(r"[;|\n]", cell) else ","
    quotes = " '\"[]" if cell.startswith("[") else " "
    return [item for part in re.split(separator, cell) if (item := part.strip(quotes))]


def _value(name: str, cell: str) -> str | list[str]:
    if name == "aliases":
        return _items(cell)
    if name == "handles":
        words = (word for item in _items(cell) for word in item.replace(",", " ").split())
        return [word.rstrip("/").rpartition("/")[2] for word in words]
    if name == "wikipedia":
        return title_in(cell)
    return " ".join(cell.split()) if name == "name" else cell


def _tables(file: IO[bytes], name: str, encoding: str) -> Iterator[tuple[Table, dict[str, int]]]:
    refusal = "The file is empty."
    for member in containers.members(file, name):
        for table in tables_in(member, Options(encoding=encoding), _KNOWN):
            keys = [column_key(heading) for heading in table.header[: table.listed]]
            columns = {
                attribute: keys.index(key)
                for attribute, candidates in _KEYS.items()
                for key in reversed(candidates)
                if key in keys
            }
            if "name" in columns:
                refusal = ""
                yield table, columns
            elif refusal:
                refusal = f"There is no column “name”. {list_columns(table)}"
    if refusal:
        raise Refused(refusal)


def _save(cells: dict[str, str], is_sample: bool, result: EntityImport) -> None:
    """An empty cell leaves what is already known of the entity."""
    given = {
        name: _value(name, text)
        for name, cell in cells.items()
        if (text := tidy(cell)) and (name == "name" or text not in values.MISSING)
    }
    if "name" not in given:
        raise BadRow("The row has no name.")
    entity = Entity.objects.filter(name__iexact=given["name"]).first() or Entity(
        is_sample=is_sample
    )
    if entity.is_sample != is_sample:
        raise BadRow(f"The sample and a real entity cannot both be called {entity.name}.")
    is_new = entity.pk is None
    for name, value in given.items():
        if is_new or name != "name":
            setattr(entity, name, value)
    try:
        entity.clean_fields(exclude=["context"])
    except ValidationError as error:
        raise BadRow(field_problems(error.message_dict)) from error
    if job := save_entity(entity):
        result.jobs.append(job)
    result.entities.append(entity)
    result.created += is_new
    result.updated += not is_new


@transaction.atomic
def import_entities(
    file: IO[bytes], name: str, *, encoding: str = "", is_sample: bool = False
) -> EntityImport:
    result = EntityImport()
    with damage_refused():
        for table, columns in _tables(file, name, encoding):
            for row in table.rows():
                if isinstance(row, SetAside):
                    result.rejected.append(f"Line {row.line}: {row.reason}")
                    continue
                line, cells = row
                try:
                    _save({key: cells[index] for key, index in columns.items()}, is_sample, result)
                except BadRow as error:
                    result.rejected.append(f"Line {line}: {error}")
    if not result.entities:
        raise Refused(" ".join(["The file has no entities.", *result.rejected[:1]]))
    return result

"""Writes a step's predictions in two statements."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from django.db import connection

from classifier.tasks import Task
from repweb.mentions.store import id_array


class Outcome(NamedTuple):
    first: list[int]  # mentions that had no prediction before
    changed: list[int]  # mentions that now show another class


def _columns(pattern: str, separator: str = ", ") -> str:
    return separator.join(pattern.format(task) for task in Task)


_CONFIDENCES = f"""
    INSERT INTO mentions_prediction AS stored
        (mention_id, version_id, {_columns("{}_confidence")})
    SELECT * FROM unnest(%s::bigint[], %s::int[], {_columns("%s::float8[]")})
    ON CONFLICT (mention_id) DO UPDATE
    SET (version_id, {_columns("{}_confidence")})
        = (excluded.version_id, {_columns("excluded.{}_confidence")})"""

_CLASSES = f"""
    WITH differing AS MATERIALIZED (
        SELECT new.*, m.relevance_predicted IS NULL AS is_first, {_columns("m.{0} AS old_{0}")}
        FROM unnest(%s::bigint[], {_columns("%s::int2[]")}) AS new (id, {_columns("{}")}),
             LATERAL (SELECT * FROM mentions_mention WHERE id = new.id OFFSET 0) m
        WHERE ({_columns("m.{}_predicted")}) IS DISTINCT FROM ({_columns("new.{}")}))
    UPDATE mentions_mention m SET ({_columns("{}_predicted")}) = ({_columns("d.{}")})
    FROM differing d WHERE m.id = d.id AND m.id = ANY(ARRAY(SELECT id FROM differing))
    RETURNING m.id, d.is_first, {_columns("m.{0} <> d.old_{0}", " OR ")}"""


def save_predictions(
    mention_ids: Sequence[int], version_ids: Sequence[int], chances: Mapping[Task, np.ndarray]
) -> Outcome:
    """Mentions are written last and only if a class changes, since a label may wait for them."""
    ids = id_array(mention_ids)
    confidences = (chances[task].max(axis=1).astype(float).round(4).tolist() for task in Task)
    classes = (chances[task].argmax(axis=1).tolist() for task in Task)
    with connection.cursor() as cursor:
        cursor.execute(_CONFIDENCES, [ids, id_array(version_ids), *map(id_array, confidences)])
        cursor.execute(_CLASSES, [ids, *map(id_array, classes)])
        rows = cursor.fetchall()
    return Outcome(
        [pk for pk, is_first, _ in rows if is_first],
        [pk for pk, is_first, differs in rows if differs and not is_first],
    )

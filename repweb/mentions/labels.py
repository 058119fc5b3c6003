"""The one way to write a label."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from uuid import UUID, uuid4

from django.db import connection, transaction
from django.dispatch import Signal

from classifier.tasks import Task
from repweb.mentions.models import Label
from repweb.mentions.store import id_array

if TYPE_CHECKING:
    from repweb.accounts.models import User

# Sent with `count` and `origin`, in the transaction that adds the labels.
labels_saved = Signal()


@transaction.atomic
def save_labels(
    task: Task,
    mention_ids: Sequence[int],
    code: int | None,
    *,
    origin: Label.Origin,
    user: User | None,
    action: UUID | None = None,
) -> int:
    """Gives the mentions one class, or with None withdraws their label; returns how many changed.

    A label that a mention has already is not recorded again, unless an audit drew it.
    """
    task = Task(task)  # it is written into the SQL
    with connection.cursor() as cursor:
        cursor.execute(
            f"""WITH changed AS (
                    UPDATE mentions_mention SET {task}_label = %(code)s
                    WHERE id = ANY(%(ids)s::bigint[])
                      AND ({task}_label IS DISTINCT FROM %(code)s OR %(origin)s = 'audit')
                    RETURNING id, {task}_predicted AS predicted)
                INSERT INTO mentions_label
                    (mention_id, task, value, predicted, origin, action, user_id, created_at)
                SELECT id, %(task)s, %(code)s, predicted, %(origin)s, %(action)s, %(user)s, now()
                FROM changed""",
            {
                "ids": id_array(mention_ids),
                "task": task.value,
                "code": code,
                "origin": str(origin),
                "action": action or uuid4(),
                "user": user.pk if user else None,
            },
        )
        count = cursor.rowcount
    if count:
        labels_saved.send(Label, count=count, origin=origin)
    return count

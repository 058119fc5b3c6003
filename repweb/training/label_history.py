"""A mention's labels as they stand once every undo has been played back."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from classifier.tasks import Task
from repweb.mentions.models import Label
from repweb.mentions.store import id_list


class Standing(NamedTuple):
    value: int | None
    origin: str
    action: UUID


def standing_labels(mention_ids: Sequence[int]) -> dict[tuple[int, Task], list[Standing]]:
    """By mention and task, oldest first. The last is in force."""
    stacks: dict[tuple[int, Task], list[Standing]] = defaultdict(list)
    labels = Label.objects.filter(mention__in=id_list(mention_ids)).order_by("pk")
    for pk, task, *rest in labels.values_list("mention_id", "task", *Standing._fields):
        label, stack = Standing(*rest), stacks[pk, Task(task)]
        if label.origin != Label.Origin.UNDO:
            stack.append(label)
            continue
        while stack and stack[-1].value != label.value:
            stack.pop()
    return stacks

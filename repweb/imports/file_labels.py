"""Applies the labels in a file without undoing later corrections."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from uuid import UUID

from classifier.tasks import Task
from repweb.imports.models import Upload
from repweb.mentions.codes import class_code
from repweb.mentions.labels import save_labels
from repweb.mentions.models import Label

type Wanted = Mapping[tuple[int, Task], str]


def _outdated(upload: Upload, wanted: Wanted, old_ids: Collection[int]) -> set[tuple[int, Task]]:
    """Labels that a mention once had and has since lost to a person, or to a newer file."""
    history = defaultdict(list)
    rows = Label.objects.filter(mention__in={pk for pk, _ in wanted if pk in old_ids})
    for pk, task, value, origin in rows.order_by("pk").values_list(
        "mention_id", "task", "value", "origin"
    ):
        history[pk, Task(task)].append((value, origin))
    earlier = Upload.objects.filter(fingerprint=upload.fingerprint, pk__lt=upload.pk)
    is_repeat = bool(history) and earlier.filter(batch__isnull=False).exists()
    outdated = set()
    for (pk, task), labels in history.items():
        if (pk, task) in wanted:
            code, (latest, origin) = class_code(task, wanted[pk, task]), labels[-1]
            was_replaced = latest != code and any(value == code for value, _ in labels)
            if was_replaced and (is_repeat or origin != Label.Origin.FILE):
                outdated.add((pk, task))
    return outdated


def label_action(upload: Upload) -> UUID:
    """Shared by all of an upload's labels, across chunks and restarts."""
    return UUID(int=upload.group.int ^ upload.pk)


def apply_labels(upload: Upload, wanted: Wanted, old_ids: Collection[int]) -> None:
    outdated = _outdated(upload, wanted, old_ids)
    upload.labels_outdated += len(outdated)
    groups = defaultdict(list)
    for (pk, task), label in wanted.items():
        if (pk, task) not in outdated:
            groups[task, label].append(pk)
    for (task, label), mention_ids in groups.items():
        upload.labels_applied += save_labels(
            task,
            mention_ids,
            class_code(task, label),
            origin=Label.Origin.FILE,
            user=upload.created_by,
            action=label_action(upload),
        )

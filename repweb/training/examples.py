"""The analysts' labels, as the classifier learns from them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from classifier.posts import Example
from classifier.tasks import CLASSES, UNRELATED, Task
from repweb.entities.models import Entity
from repweb.mentions.models import Label, Mention
from repweb.training.embeddings import embeddings_for
from repweb.training.posts import stored_posts

# A labelled retweet storm, or one click on a filter, must not drown the other labels.
MAX_COPIES = 2
MAX_FROM_ONE_BULK_ACTION = 300
# Bounds a training's memory. Labels given one by one are kept first, then the newest.
MAX_EXAMPLES = 60_000
SINGLY = (Label.Origin.CORRECTION, Label.Origin.REVIEW)


@dataclass(frozen=True)
class LabelledSet:
    examples: list[Example]
    mention_ids: list[int]
    copy_keys: list[int]
    entities: dict[int, Entity]

    def embeddings(self) -> np.ndarray:
        return embeddings_for(self.mention_ids)

    def counts(self) -> dict[str, int]:
        return Counter(task.value for example in self.examples for task in example.labels)


def labelled_examples(sample: bool = False, entity: Entity | None = None) -> LabelledSet:
    """The current labels of the real entities, of the sample's, or of one entity.

    Audited mentions are held out, so that they can judge the result, unless a person or a file
    has also labelled them singly.
    """
    scope = Q(entity=entity) if entity else Q(entity__is_sample=sample)
    chosen = _choose(Mention.objects.filter(scope))
    stored = stored_posts(list(chosen))
    return LabelledSet(
        [
            Example(post, chosen[pk][1])
            for pk, post in zip(stored.mention_ids, stored.posts, strict=True)
        ],
        stored.mention_ids,
        [chosen[pk][0] for pk in stored.mention_ids],
        stored.entities,
    )


def _choose(mentions: QuerySet[Mention]) -> dict[int, tuple[int, dict[Task, str]]]:
    """The copy key and the labels of each mention to learn from."""
    columns = [f"mention__{task}_label" for task in Task]
    own = Label.objects.filter(mention=OuterRef("mention"), origin__in=[*SINGLY, Label.Origin.FILE])
    # For each mention, the newest label that is still in force.
    in_force = Q(
        *(Q(task=task, value=F(f"mention__{task}_label")) for task in Task), _connector="OR"
    )
    rows = (
        Label.objects.filter(in_force, mention__in=mentions)
        .exclude(origin__in=[Label.Origin.AUDIT, Label.Origin.UNDO])
        .filter(Q(mention__draw__action=None) | Exists(own))
        .values_list(
            "mention_id", "origin", "action", "mention__entity_id", "mention__copy_key", *columns
        )
    )
    chosen: dict[int, tuple[int, dict[Task, str]]] = {}
    copies: Counter[object] = Counter()
    actions: Counter[object] = Counter()
    # Ordering by a hash makes the part that is kept of a bulk action a random one.
    passes = (
        rows.filter(origin__in=SINGLY).order_by("-pk"),
        rows.filter(origin=Label.Origin.FILE).order_by("-pk"),
        rows.filter(origin=Label.Origin.BULK).order_by("mention__copy_key", "pk"),
    )
    for part in passes:
        for pk, origin, action, entity_id, key, *codes in part[: 3 * MAX_EXAMPLES]:
            text = (entity_id, key, *codes)
            if pk in chosen or copies[text] >= MAX_COPIES or len(chosen) >= MAX_EXAMPLES:
                continue
            if origin == Label.Origin.BULK and actions[action] >= MAX_FROM_ONE_BULK_ACTION:
                continue
            copies[text] += 1
            actions[action] += 1
            chosen[pk] = key, _labels(codes)
    return chosen


def _labels(codes: list[int | None]) -> dict[Task, str]:
    labels = {
        task: CLASSES[task][code]
        for task, code in zip(Task, codes, strict=True)
        if code is not None
    }
    # An unrelated tweet says nothing of the entity's reputation.
    return {Task.RELEVANCE: UNRELATED} if labels.get(Task.RELEVANCE) == UNRELATED else labels

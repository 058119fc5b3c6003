"""Learns a new version from the labels, and decides whether it goes live."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Max

from classifier.model import Methods
from classifier.training import Background, Settings, train
from classifier.validation import cross_validate
from repweb.entities.models import Entity
from repweb.jobs.locks import Lock, holding
from repweb.jobs.models import Job
from repweb.mentions.models import Label
from repweb.research.choices import category_choices
from repweb.training.contexts import profile_digest, update_contexts
from repweb.training.examples import labelled_examples
from repweb.training.gate import compare_with_live, pack_keys
from repweb.training.live import is_readable, live_versions, methods_of, named_methods
from repweb.training.methods import NamedMethods
from repweb.training.models import ContextSource, ModelVersion, Trigger
from repweb.training.posts import stored_posts
from repweb.training.requests import training_is_due
from repweb.training.steps import classified, rescore_later
from repweb.training.switching import catch_up, go_live, served_entities
from repweb.wikipedia.index import current_wikipedia

BACKGROUND_POSTS = 300
MAX_BACKGROUND = 6000


class Inputs:
    """Everything that a training reads, as of one moment."""

    def __init__(self, is_sample: bool, methods: NamedMethods) -> None:
        self.last_label_id = Label.objects.aggregate(last=Max("pk", default=0))["last"]
        self.labelled = labelled_examples(is_sample)
        self.wikipedia = current_wikipedia()
        self.methods = methods
        exceptions = Entity.objects.filter(pk__in=list(methods.by_entity)).order_by("pk")
        filter_method, dimension_method = methods.of(None)
        self.settings = Settings(
            filter_method=filter_method,
            dimension_method=dimension_method,
            entity_methods={entity.name: Methods(*methods.of(entity.pk)) for entity in exceptions},
            choices=category_choices(),
        )

    @cached_property
    def fingerprint(self) -> str:
        labelled, choices = self.labelled, self.settings.choices
        parts = [
            [labelled.mention_ids, labelled.copy_keys],
            [example.labels for example in labelled.examples],
            sorted(map(profile_digest, labelled.entities.values())),
            [asdict(self.methods), list(self.settings.entity_methods)],
            [sorted(choices.pinned), sorted(choices.banned), self.wikipedia.version],
        ]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    @cached_property
    def arguments(self) -> tuple[Any, ...]:
        """Those of `train` and of `cross_validate`."""
        labelled = self.labelled
        taken = set(labelled.mention_ids)
        size = min(BACKGROUND_POSTS, MAX_BACKGROUND // max(len(labelled.entities), 1))
        samples = ContextSource.objects.filter(entity__in=labelled.entities)
        spare = [[pk for pk in source.sample if pk not in taken] for source in samples]
        stored = stored_posts([pk for ids in spare for pk in ids[:: len(ids) // (size + 1) + 1]])
        background = Background(stored.posts, stored.embeddings())
        return labelled.examples, labelled.embeddings(), self.wikipedia, self.settings, background


@dataclass
class Training:
    """One run for the real entities, for the sample's, or for one entity."""

    job: Job
    trigger: Trigger
    is_sample: bool
    entity_id: int | None
    named: dict[str, str]

    def run(self) -> str:
        """Returns what happened, in words; nothing if there was no call for a training."""
        entities = served_entities(self.is_sample, self.entity_id)
        made = ModelVersion.objects.filter(job=self.job.root_id, is_sample=self.is_sample)
        if self.job.parent_id is None and (version := made.first()):  # before a crash
            return self._score(
                version, Inputs(self.is_sample, NamedMethods(**version.named_methods))
            )
        live = set(live_versions(entities).values())
        if not entities:  # methods can be named before the first upload
            live = {ModelVersion.objects.filter(is_live=True, is_sample=self.is_sample).first()}
        broken = not all(map(is_readable, live))
        if self.trigger == Trigger.LABELS and not training_is_due(self.is_sample):
            return ""
        update_contexts(entities, self.job)
        if self.trigger == Trigger.REBUILD and not broken:
            return ""
        if live == {None} and self.trigger not in (Trigger.REQUEST, Trigger.LABELS):
            return ""

        methods = named_methods(self.is_sample).naming(self.named, self.entity_id)
        inputs = Inputs(self.is_sample, methods)
        if self.trigger == Trigger.REQUEST and not broken and live == {None}:
            if not (inputs.labelled.examples or self.named):
                catch_up(self.job, entities)
                return "There are no labels to learn from yet, so the starter model stays."
        elif not broken and (same := self._same_as(inputs, live)):
            if self.entity_id is None:
                ModelVersion.objects.filter(pk=same.pk).update(last_label_id=inputs.last_label_id)
            catch_up(self.job, entities)
            return f"Nothing has changed since {str(same).lower()}."
        return self._score(self._train(inputs, entities, broken), inputs)

    def _same_as(self, inputs: Inputs, live: set[ModelVersion | None]) -> ModelVersion | None:
        """Training again would give this version again."""
        version = next(iter(live)) if len(live) == 1 else None
        if version and version.entity_id in (None, self.entity_id):
            return version if version.fingerprint == inputs.fingerprint else None
        return None

    def _train(self, inputs: Inputs, entities: list[Entity], broken: bool) -> ModelVersion:
        counts = inputs.labelled.counts()
        if self.job.parent_id is None:
            self.job.report(f"Learning from {sum(counts.values()):,} labels")
        started = time.perf_counter()
        model = train(*inputs.arguments)
        version = ModelVersion(
            is_sample=self.is_sample,
            entity_id=self.entity_id,
            named_methods=asdict(inputs.methods),
            fitted_methods=sorted(model.papers),
            label_counts=counts,
            last_label_id=inputs.last_label_id,
            index_version=inputs.wikipedia.version,
            fingerprint=inputs.fingerprint,
            weights=model.to_bytes(),
            fitted_keys=pack_keys(inputs.labelled.copy_keys),
            seconds=time.perf_counter() - started,
            trigger=Trigger.REBUILD if broken else self.trigger,
            job_id=self.job.root_id,
        )
        if not broken:
            version.comparison = compare_with_live(model, inputs.labelled.copy_keys, entities)
        live = live_versions(entities)
        # A method that was named on purpose is used whatever it scores.
        on_purpose = self.named or any(
            methods_of(version, pk) != methods_of(own, pk) for pk, own in live.items()
        )
        version.held_back = not on_purpose and any(c["clearly_worse"] for c in version.comparison)
        self.job.report()  # a cancelled training changes nothing
        with transaction.atomic():
            version.save()
            if not version.held_back:
                go_live(self.job, version, self.is_sample)
            elif self.trigger == Trigger.WIKIPEDIA:
                for entity in entities:  # the model that stays reads the new index too
                    rescore_later(self.job, classified(entity))
            else:
                catch_up(self.job, entities)
        return version

    def _score(self, version: ModelVersion, inputs: Inputs) -> str:
        """Runs after the switch, while other processes re-score the mentions."""
        if version.scores is None:
            scores = cross_validate(*inputs.arguments)
            ModelVersion.objects.filter(pk=version.pk).update(scores=scores)
        if version.held_back:
            return f"{version} was held back: it is clearly worse on the audited tweets."
        waiting = {
            method
            for entity_id in (None, *map(int, inputs.methods.by_entity))
            for method, used in zip(
                inputs.methods.of(entity_id), methods_of(version, entity_id), strict=True
            )
            if method != used
        }
        notes = (f" {method} has no labels yet, so hybrid stands in." for method in sorted(waiting))
        count = version.label_count
        return f"{version} is live, with {count:,} label{'s' * (count != 1)}.{''.join(notes)}"


def retrain(
    job: Job, trigger: Trigger, entity_id: int | None = None, named: dict[str, str] | None = None
) -> str:
    """The sample's entities and the real ones are trained apart, each on their own labels."""
    entities = Entity.objects.filter(pk=entity_id) if entity_id else Entity.objects.all()
    scopes = set(entities.values_list("is_sample", flat=True))
    if entity_id is None and (named or not scopes):
        scopes.add(False)
    reports = []
    with holding(Lock.TRAINING):
        for is_sample in sorted(scopes):
            if report := Training(job, trigger, is_sample, entity_id, named or {}).run():
                reports.append(
                    f"Sample data: {report}" if is_sample and len(scopes) > 1 else report
                )
    return " ".join(reports)

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tqdm import tqdm

from classifier.evaluation.comparison import (
    HYBRIDS,
    METHODS,
    Comparison,
    Split,
    cross_validation,
)
from classifier.evaluation.datasets import DatasetError, Record, write_run
from classifier.evaluation.results import results
from classifier.evaluation.tables import as_text, tables
from classifier.tasks import CLASSES, Task
from repweb.errors import UserError
from repweb.research.labelled_files import known_entities, read_labelled
from repweb.runtime.command import DatabaseCommand
from repweb.training.embeddings import encoder
from repweb.wikipedia.index import current_wikipedia

ALL_METHODS = list(dict.fromkeys(method for methods in METHODS.values() for method in methods))


class Command(DatabaseCommand):
    help = (
        "Trains and tests methods side by side on labelled files, and changes nothing stored. "
        "With --train alone it cross-validates; with --test alone it scores the starter weights."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        files: dict[str, Any] = {"nargs": "+", "type": Path, "default": [], "metavar": "FILE"}
        parser.add_argument("--train", **files, help="uploads, or RepLab's gold and text files")
        parser.add_argument("--test", **files, help="the same; a folder stands for its tables")
        parser.add_argument(
            "--entities", type=Path, metavar="FILE", help="their domains and Wikipedia articles"
        )
        parser.add_argument(
            "--task", choices=[task.value for task in Task], help="default: all that have labels"
        )
        parser.add_argument(
            "--methods",
            nargs="+",
            choices=ALL_METHODS,
            metavar="METHOD",
            help=f"default: all. Any of {', '.join(ALL_METHODS)}",
        )
        parser.add_argument("--folds", type=int, default=5, help="for cross-validation; default 5")
        parser.add_argument(
            "--no-starter",
            action="store_true",
            help="leave the starter weights out, for data that they were fitted on",
        )
        parser.add_argument("--json", action="store_true", help="print JSON, not tables")
        parser.add_argument(
            "--run", type=Path, metavar="FILE", help="write one method's answers in RepLab's layout"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            entities = known_entities(options["entities"])
            train, test = (read_labelled(options[name], entities) for name in ("train", "test"))
        except DatasetError as error:
            raise UserError(str(error)) from error
        runs = _runs(train, test, options)
        records = train + test
        examples = [record.example for record in records]
        splits: list[Split] = [(list(range(len(train))), list(range(len(train), len(records))))]
        if not test:
            splits = cross_validation(examples, options["folds"])
        tested = [records[row] for _, rows in splits for row in rows]
        wikipedia = current_wikipedia()
        comparison = Comparison(examples, wikipedia, encoder, not options["no_starter"])
        notes = _notes(train, test, wikipedia.for_language("") is not None)
        for note in notes:
            self.stderr.write(note)

        found = []
        for task, method in (progress := tqdm(runs, unit="method", leave=False)):
            progress.set_description(f"{task}: {method}")
            scores = comparison.scores(method, task, splits)
            found += results(method, task, [record.example for record in tested], scores)
            if options["run"]:
                answers = (CLASSES[task][code] for code in scores.argmax(axis=1))
                write_run(options["run"], tested, task, answers)
        if options["json"]:
            self.stdout.write(json.dumps({"results": found, "notes": notes}, indent=2))
        elif found:
            self.stdout.write("\n\n".join(map(as_text, tables(found))))
            self.stdout.write("\nIn brackets: 95% bootstrap intervals.")


def _runs(
    train: list[Record], test: list[Record], options: dict[str, Any]
) -> list[tuple[Task, str]]:
    """The tasks and methods that the options and the files' labels allow."""
    if not train and not test:
        raise UserError("Give files with posts to --train, to --test, or to both.")
    if options["folds"] < 2:
        raise UserError("--folds must be 2 or more.")
    if options["no_starter"] and not train:
        raise UserError("With --no-starter there is nothing to test until --train is given.")
    # A run file can be written for posts whose gold is unknown.
    needed = [train or test] if options["run"] else [each for each in (train, test) if each]
    tasks = [
        task
        for task in Task
        if options["task"] in (None, task)
        and all(any(task in record.example.labels for record in each) for each in needed)
    ]
    if not tasks:
        columns = options["task"] or "relevance, dimension or polarity"
        raise UserError(f"Both the training and the test files need labels in a {columns} column.")
    named = options["methods"]
    usable = {task: METHODS[task] if train else HYBRIDS for task in tasks}
    if unusable := [m for m in named or () if not any(m in each for each in usable.values())]:
        raise UserError(f"{unusable[0]} needs --train with labels of the task that it is for.")
    runs = [(task, m) for task in tasks for m in usable[task] if not named or m in named]
    if options["run"] and len(runs) > 1:
        raise UserError("--run holds the answers of one method: give one --methods and --task.")
    return runs


def _notes(train: list[Record], test: list[Record], has_wikipedia: bool) -> list[str]:
    notes = []
    if not has_wikipedia:
        notes.append("No Wikipedia is loaded, so its features are all 0. Run load_wikipedia first.")
    entities = {record.example.post.entity for record in train + test}
    if bare := sum(not (entity.domain or entity.wikipedia) for entity in entities):
        notes.append(
            f"{bare} of {len(entities)} entities have no domain and no Wikipedia article, which "
            "the papers' methods need. Give them with --entities."
        )
    seen = {record.example.post.text for record in train}
    if repeats := sum(record.example.post.text in seen for record in test):
        notes.append(f"{repeats:,} of {len(test):,} test posts have the text of a training post.")
    return notes

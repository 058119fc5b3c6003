import json
from contextlib import nullcontext

import pytest
from django.core.management import CommandError, call_command

from repweb.entities.models import Entity
from repweb.mentions.models import Tweet

ID = "RL2013D02E999"


@pytest.fixture
def evaluate(wikipedia, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The test's own database is up, and giving back a lease would close its connection.
    monkeypatch.setattr("repweb.runtime.command.server_lease", lambda broker: nullcontext())

    def evaluate(arguments):
        call_command("evaluate", *arguments.split())
        return capsys.readouterr().out

    for name, words in (("train", ("fraud", "salary")), ("test", ("bribery", "salary"))):
        rows = [
            f"Tidewater Bank,{word} {number},{dimension}"
            for number in range(30)
            for word, dimension in zip(words, ("Governance", "workplace"), strict=True)
        ]
        (tmp_path / f"{name}.csv").write_text("\n".join(["entity,text,dimension", *rows]))
    return evaluate


def quoted(path, *rows):
    path.parent.mkdir(exist_ok=True)
    lines = ("\t".join('"{}"'.format(cell.replace('"', '""')) for cell in row) for row in rows)
    path.write_text("\n".join(lines) + "\n")


def test_methods_side_by_side_and_nothing_stored(evaluate):
    printed = evaluate(
        "--train train.csv --test test.csv --methods associativity largest-class --json"
    )
    accuracy = {
        (each["method"], each["classes"]): each["scores"]["accuracy"]
        for each in json.loads(printed)["results"]
    }
    assert (accuracy["associativity", 7], accuracy["largest-class", 8]) == (1, 0.5)
    assert not Tweet.objects.exists()
    assert not Entity.objects.exists()


def test_training_files_alone_are_cross_validated(evaluate):
    printed = evaluate("--train train.csv --methods bag-of-words --folds 3")
    assert "Dimensions, 7 classes (60 posts)" in printed
    assert "bag-of-words  1.000 (1.000-1.000)" in printed


def test_replabs_own_files_in_and_a_run_out(evaluate, tmp_path):
    header = ("tweet_id", "author", "entity_id", "text")
    texts = [("1", 'a "fine"\tloan'), ("2", "sea shanty"), ("3", "")]
    quoted(tmp_path / "texts/a.tsv", header, *((n, "x", ID, text) for n, text in texts))
    gold = [(ID, "1", "RELATED"), (ID, "2", "UNRELATED"), (ID, "3", "RELATED")]
    quoted(tmp_path / "gold.dat", ("entity_id", "tweet_id", "filtering"), *gold)
    quoted(tmp_path / "new.tsv", header, ("8", "x", ID, "shanty"), ("9", "x", ID, "loan"))
    quoted(tmp_path / "entities.tsv", ("entity_id", "query", "category"), (ID, "Tide", "banking"))

    evaluate(
        "--train gold.dat texts --test new.tsv --entities entities.tsv "
        "--methods bag-of-words --run run.dat"
    )
    assert (tmp_path / "run.dat").read_text().splitlines() == [
        '"entity_id"\t"tweet_id"\t"filtering"',
        f'"{ID}"\t"8"\t"UNRELATED"',
        f'"{ID}"\t"9"\t"RELATED"',
    ]
    with pytest.raises(CommandError, match="need its text files"):
        evaluate("--train gold.dat")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give files"),
        ("--train missing.csv", "missing.csv"),
        ("--train train.csv --methods cirg-1", "cirg-1 needs --train with labels"),
        ("--train train.csv --task polarity", "polarity column"),
        ("--train train.csv --run out.dat", "one method"),
        ("--train odd.csv", "line 2"),
    ],
)
def test_mistakes_are_named(evaluate, tmp_path, arguments, message):
    (tmp_path / "odd.csv").write_text("text,dimension\nhello,Sideways\n")
    with pytest.raises(CommandError, match=message):
        evaluate(arguments)

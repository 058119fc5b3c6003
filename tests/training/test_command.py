import csv
import io

from tests.training.posts import BIRDS, SERVICE


def test_retrain_from_the_command_line(installation):
    posts = installation.folder / "posts.csv"
    with posts.open("w", newline="") as file:
        rows = [("Tidewater Bank", text, "Workplace") for text in BIRDS]
        rows += [("Harbour Bank", text, "Products & Services") for text in SERVICE]
        csv.writer(file).writerows([("entity", "text", "dimension"), *rows])
    installation.run("import_tweets", posts)

    output = installation.run("retrain").stdout
    assert "Version 1 is live, with 45 labels. Re-scored 45 tweets" in output
    installation.run("retrain", "--entity", "harbour bank", "--dimension-method", "associativity")
    exported = csv.DictReader(
        io.StringIO(installation.run("export_tweets").stdout.lstrip("\ufeff"))
    )
    assert {(row["entity"], row["dimension"], row["dimension_method"]) for row in exported} == {
        ("Tidewater Bank", "Workplace", "hybrid"),
        ("Harbour Bank", "Products & Services", "associativity"),
    }
    refused = installation.run("retrain", "--entity", "Nobody", check=False)
    assert (refused.returncode, "no entity called “Nobody”" in refused.stderr) == (1, True)

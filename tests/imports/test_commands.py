"""The three commands, each in its own process, with the real classifier."""

import csv
import io


def test_files_go_in_and_come_out_classified(installation):
    folder, run = installation.folder, installation.run
    (folder / "entities.csv").write_text("name,aliases\nOrla Air,Orla\nTidewater Bank,\n")
    (folder / "posts.csv").write_text(
        "id;Verbatim;date\n1;Orla lost my bag;2025-03-04T10:00:00Z\n2;;\n3;Tidewater Bank? No;\n"
    )
    (folder / "unclear.csv").write_text("text,date\nOrla is late,03/04/2025\n")
    run("import_entities", "entities.csv")

    options = ["--text-column", "Verbatim", "--rejected", "bad.csv"]
    done = run("import_tweets", "posts.csv", "missing.csv", *options, check=False)
    assert done.returncode == 1
    assert "3 rows read = 2 added + 0 already present + 0 skipped + 1 rejected" in done.stdout
    assert "missing.csv: No such file" in done.stderr
    assert "posts.csv,3,rejected" in (folder / "bad.csv").read_text()
    assert "--date-order dmy" in run("import_tweets", "unclear.csv", check=False).stderr

    [row] = csv.DictReader(io.StringIO(run("export_tweets", "--entity", "orla air").stdout))
    assert (row["tweet_id"], row["created_at"]) == ("1", "2025-03-04T10:00:00Z")
    assert (row["dimension_source"], row["dimension_method"]) == ("model", "hybrid")

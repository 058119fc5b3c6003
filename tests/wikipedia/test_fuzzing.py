import gzip
import random

import pytest

from tests.wikipedia import tiny_wiki
from wikidata_index.errors import LoadError

PIECES = [b"", b"'", b"\\", b"(", b")", b",", b";", b"\n", b"NULL", b"-1", b"9" * 25, b"\xff", b"`"]


@pytest.mark.parametrize("row_per_line", [True, False])
def test_a_damaged_sql_dump_loads_or_is_refused_with_a_reason(tmp_path, row_per_line):
    chance, refusals = random.Random(0), 0
    for attempt in range(300):
        folder = tmp_path / str(attempt)
        folder.mkdir()
        tiny_wiki.write_sql(folder, row_per_line=row_per_line)
        path = chance.choice(sorted(folder.rglob("*.sql.gz")))
        content = bytearray(gzip.decompress(path.read_bytes()))
        for _ in range(chance.randint(1, 3)):
            place = chance.randrange(len(content))
            content[place : place + chance.randint(0, 3)] = chance.choice(PIECES)
        path.write_bytes(gzip.compress(content))
        try:
            tiny_wiki.built(folder)
        except LoadError as error:
            assert str(error)
            refusals += 1
    assert 0 < refusals < 300

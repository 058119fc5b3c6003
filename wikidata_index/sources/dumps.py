"""Sorts dump files by their content into one source for each language."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from wikidata_index.errors import LoadError
from wikidata_index.progress import Progress, part
from wikidata_index.sources import dbpedia, sql, xml
from wikidata_index.sources.files import DumpFile, with_progress
from wikidata_index.sources.sql_rows import SqlDump
from wikidata_index.staging import Staging
from wikidata_index.titles import language_of_wiki

# In a folder, only files so named count, and they must be dumps. Notes and checksums may stay.
_DUMP_NAME = re.compile(
    r"^[^.].*\.(?:sql|ttl|nt|tql|nq|xml(?:-p\d+p\d+[\w-]*)?)(?:\.(?:gz|bz2|bzip2|xz))?$", re.I
)


@dataclass
class Dumps:
    """One wiki's files."""

    language: str
    sql_dumps: list[SqlDump] = field(default_factory=list)
    xml_files: list[DumpFile] = field(default_factory=list)
    dbpedia_files: list[DumpFile] = field(default_factory=list)

    @property
    def files(self) -> list[DumpFile]:
        return self.dbpedia_files + self.xml_files + [dump.file for dump in self.sql_dumps]

    @property
    def name(self) -> str:
        names = {file.edition for file in self.files if file.edition}
        return ", ".join(sorted(names)) or ("DBpedia" if self.dbpedia_files else "Dump files")

    def read(self, staging: Staging, progress: Progress) -> None:
        total = sum(file.size for file in self.files)
        xml_start = sum(file.size for file in self.dbpedia_files) / total
        sql_start = xml_start + sum(file.size for file in self.xml_files) / total
        for file, file_progress in with_progress(self.dbpedia_files, part(progress, 0, xml_start)):
            dbpedia.read_dbpedia(file, staging, file_progress)
        xml.read_xml(self.xml_files, staging, part(progress, xml_start, sql_start))
        # Last, because the SQL tables have the final word on what is a redirect.
        sql.read_sql(self.sql_dumps, staging, part(progress, sql_start, 1))


def find_dumps(paths: Iterable[Path]) -> list[Dumps]:
    """Checks the start of each file, so that a wrong one is refused before the load begins."""
    by_language: dict[str, Dumps] = {}

    def dumps_in(language: str) -> Dumps:
        return by_language.setdefault(language, Dumps(language))

    sql_by_wiki: dict[str, list[SqlDump]] = defaultdict(list)
    for path, is_named in _expanded(paths).items():
        file = DumpFile(path)
        if language := xml.language_of(file):
            dumps_in(language).xml_files.append(file)
        elif language := dbpedia.language_of(file):
            dumps_in(language).dbpedia_files.append(file)
        elif not (dump := SqlDump.recognise(file)):
            cause = "is not a Wikimedia SQL dump, a MediaWiki XML export or a DBpedia file"
            raise file.error(cause if file.head else "is empty")
        elif dump.table in sql.TABLES:
            sql_by_wiki[language_of_wiki(dump.wiki) or ""].append(dump)
        elif is_named:
            raise file.error(f"holds the table {dump.table}, not one of {', '.join(sql.TABLES)}")

    unnamed = sql_by_wiki.pop("", [])
    for language, dumps in sql_by_wiki.items():
        dumps_in(language).sql_dumps += dumps
    if unnamed and len(by_language) > 1:
        raise unnamed[0].file.error("does not say which wiki it is from: name it like enwiki-...")
    if unnamed:
        dumps_in(next(iter(by_language), "en")).sql_dumps += unnamed
    if not by_language:
        raise LoadError(f"None of the files holds one of the tables {', '.join(sql.TABLES)}.")
    for found in by_language.values():
        sql.check_complete(found.sql_dumps)
    return list(by_language.values())


def _expanded(paths: Iterable[Path]) -> dict[Path, bool]:
    """Each file once, with whether it was named itself or only found in a folder."""
    files = {}
    for path in paths:
        if not path.is_dir():
            files[path.absolute()] = True
            continue
        found = sorted(f for f in path.rglob("*") if _DUMP_NAME.match(f.name) and f.is_file())
        if not found:
            raise LoadError(f"{path} holds no .sql, .xml or .ttl files, compressed or not.")
        files |= dict.fromkeys((file.absolute() for file in found), False)
    return files

import json
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from repweb.errors import UserError
from repweb.runtime.command import DatabaseCommand
from repweb.wikipedia.index import current_wikipedia
from wikidata_index.lookups import find_article, find_category
from wikidata_index.titles import title_in


class Command(DatabaseCommand):
    help = "Prints what the index holds on an article, or on a Category:Name, as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("title", metavar="TITLE")
        parser.add_argument("--language", help="by default, English first and then any other")

    def handle(self, *args: Any, title: str, language: str | None, **options: Any) -> None:
        wikipedia = current_wikipedia()
        if not (default := wikipedia.for_language("")):
            raise UserError("No Wikipedia is loaded. Try: load_wikipedia simplewiki")
        if language and language not in wikipedia.wikis:
            raise UserError(f"The loaded languages are {', '.join(wikipedia.wikis)}.")
        name = title_in(title)
        for wiki in (
            [wikipedia.wikis[language]] if language else [default, *wikipedia.wikis.values()]
        ):
            found = find_article(wiki, name) or (find_category(wiki, name) if ":" in name else None)
            if found:
                self.stdout.write(json.dumps(asdict(found), ensure_ascii=False, indent=2))
                return
        similar = "; ".join(default.title(page) for page in default.search(name, limit=5))
        hint = f" Similar titles: {similar}" if similar else ""
        raise UserError(f"The loaded Wikipedia has no page called {title}.{hint}")

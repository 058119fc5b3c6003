"""Tells articles from categories, files and the rest by the prefix of their titles."""

from collections.abc import Mapping

ARTICLE, FILE, TEMPLATE, CATEGORY = 0, 6, 10, 14
_OTHER = -1

# Every wiki understands the English names. DBpedia files do not list their own.
_COMMON = {
    **dict.fromkeys(["file", "image", "archivo", "imagen", "datei", "fichier", "ficheiro"], FILE),
    **dict.fromkeys(["template", "plantilla", "vorlage", "modèle", "predefinição"], TEMPLATE),
    **dict.fromkeys(["category", "categoría", "categoria", "catégorie", "categorie"], CATEGORY),
    **dict.fromkeys(["kategorie", "kategoria", "kategori", "категория", "تصنيف"], CATEGORY),
    **dict.fromkeys(["wikipedia", "help", "portal", "user", "talk", "draft", "module"], _OTHER),
    **dict.fromkeys(["mediawiki", "special", "media", "ayuda", "usuario", "wikiproyecto"], _OTHER),
}


class Namespaces:
    def __init__(self, local_names: Mapping[str, int] | None = None) -> None:
        self._numbers = _COMMON | {name.lower(): n for name, n in (local_names or {}).items()}

    def split(self, title: str) -> tuple[int, str]:
        """The namespace's number, and the title without its prefix."""
        prefix, colon, rest = title.partition(":")
        number = self._numbers.get(prefix.strip().lower(), ARTICLE) if colon else ARTICLE
        return number, title if number == ARTICLE else rest.strip()

    def is_article(self, title: str) -> bool:
        return self.split(title)[0] == ARTICLE if ":" in title else bool(title)

import io
from collections.abc import Mapping
from typing import IO, Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from repweb.entities.forms import time_zone_choices
from repweb.imports.reading import Options, limits
from repweb.imports.reading.layouts import CHOOSABLE
from repweb.imports.reading.posts import PostTable

ONE_ENTITY, BY_COLUMN, BY_MATCHING = "one", "column", "matching"
ENCODINGS = {
    "": "Detect",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "mac_roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
DATE_ORDERS = {
    "": "From the file",
    "dmy": "Day first: 03/04 is 3 April",
    "mdy": "Month first: 03/04 is 4 March",
    "ymd": "Year first: 25/04/03 is 3 April 2025",
}


def submitted_files(files: list[UploadedFile], pasted: str) -> list[tuple[IO[bytes], str]]:
    found = [(file.file, file.name or "upload") for file in files if file.file]
    return found + ([(io.BytesIO(pasted.encode()), "Pasted text")] if pasted.strip() else [])


class ChoicesForm(forms.Form):
    about = forms.ChoiceField(choices=[(way, way) for way in (ONE_ENTITY, BY_COLUMN, BY_MATCHING)])
    entity_name = forms.CharField(max_length=limits.MAX_NAME_CHARACTERS)
    date_order = forms.ChoiceField(choices=DATE_ORDERS, label="Day and month")
    timezone = forms.ChoiceField(
        choices=lambda: [("", "From the file"), *time_zone_choices()], label="Time zone"
    )
    encoding = forms.ChoiceField(choices=ENCODINGS)
    is_partial = forms.BooleanField(
        label="This file is a sample, not every post of its dates",
        help_text="Its volume is then never compared with other periods or entities.",
    )
    for_all = forms.BooleanField()

    def __init__(self, data: Mapping[str, Any], detected: PostTable | None) -> None:
        """`detected` is the file as it is read with no column chosen."""
        super().__init__(data)
        self._detected = detected.chosen() if detected else {}
        header = detected.table.header[: detected.table.listed] if detected else []
        choices = [("", "None"), *((name, name) for name in header)]
        for name in self._detected:
            self.fields[f"column_{name}"] = forms.ChoiceField(
                choices=choices, label=CHOOSABLE[name]
            )
        for field in self.fields.values():
            field.required = False
        self.full_clean()

    def column_fields(self) -> list[forms.BoundField]:
        return [self[f"column_{name}"] for name in self._detected if name != "entity"]

    def entity(self) -> str:
        chosen = self.cleaned_data
        return chosen.get("entity_name", "") if chosen.get("about") == ONE_ENTITY else ""

    def options(self) -> Options:
        """Only changed columns are named, since a detected field may draw on several."""
        chosen = self.cleaned_data
        columns = {
            name: chosen[key]
            for name, detected in self._detected.items()
            if (key := f"column_{name}") in self.data and chosen.get(key, detected) != detected
        }
        if chosen.get("about") != BY_COLUMN:
            columns.pop("entity", None)
            if chosen.get("about") == BY_MATCHING and self._detected.get("entity"):
                columns["entity"] = ""
        answers = (chosen.get(name, "") for name in ("encoding", "date_order", "timezone"))
        return Options(columns, *answers)

    def what_is_missing(self) -> str:
        chosen = self.cleaned_data
        if self.errors:
            return "Some choices are not valid. Check them and try again."
        if chosen["about"] == ONE_ENTITY and not chosen["entity_name"]:
            return "Name the entity that these posts are about."
        if chosen["about"] == BY_COLUMN and not chosen.get("column_entity"):
            return "Choose the column that names the entity."
        return ""

from typing import Any

from django import forms

from repweb.entities.models import Entity
from repweb.wikipedia.models import Contact
from wikidata_index.titles import language_of_wiki

OTHER = "other"


def _contact_field(required: bool) -> forms.CharField:
    address = Contact._meta.get_field("address")
    return forms.CharField(
        label="Your contact" if required else "Your contact (optional)",
        help_text=address.help_text,
        validators=address.validators,
        required=required,
    )


class WikiForm(forms.Form):
    wiki = forms.ChoiceField(
        choices=[
            ("simplewiki", "Simple English (recommended)"),
            ("enwiki", "English"),
            ("eswiki", "Spanish"),
            (OTHER, "Another wiki"),
        ],
        initial="simplewiki",
        widget=forms.RadioSelect,
    )
    other = forms.CharField(
        label="Its name or language code",
        required=False,
        max_length=40,
        widget=forms.TextInput({"placeholder": "dewiki, or de"}),
    )
    contact = _contact_field(required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("wiki") == OTHER:
            name = data.get("other", "").lower().replace("-", "_")
            data["wiki"] = name if language_of_wiki(name) else f"{name}wiki"
            if not language_of_wiki(data["wiki"]):
                raise forms.ValidationError("Enter a wiki's name, such as dewiki, or de for short.")
        return data


class LoadForm(WikiForm):
    date = forms.RegexField(r"\A\d{8}\Z", required=False)
    links = forms.BooleanField(required=False)
    text = forms.BooleanField(required=False)


class FetchForm(forms.Form):
    entities = forms.ModelMultipleChoiceField(
        Entity.objects.filter(is_sample=False),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one entity."},
    )
    language = forms.CharField(label="Language code", initial="en", max_length=20)
    contact = _contact_field(required=True)

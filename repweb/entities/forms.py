from functools import cache
from zoneinfo import available_timezones

from django import forms
from django.contrib.postgres.forms import SimpleArrayField

from repweb.entities.models import Entity
from wikidata_index.titles import title_in


@cache
def time_zone_choices() -> list[tuple[str, str]]:
    # Only Area/City names: PostgreSQL reads short ones such as CET as fixed offsets.
    areas = ("Af", "Am", "An", "Ar", "As", "At", "Au", "Eu", "In", "Pa")
    names = sorted(name for name in available_timezones() if "/" in name and name.startswith(areas))
    return [(name, name.replace("_", " ")) for name in ["UTC", *names]]


class EntityForm(forms.ModelForm[Entity]):
    # Not separated by commas, since a name may hold one.
    aliases = SimpleArrayField(
        forms.CharField(max_length=200, required=False),
        delimiter="\n",
        required=False,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text="Other names, one on each line.",
    )
    time_zone = forms.ChoiceField(
        choices=time_zone_choices, initial="UTC", help_text="Where its charts' days begin and end."
    )

    class Meta:
        model = Entity
        fields = [
            "name",
            "full_name",
            "aliases",
            "handles",
            "domain",
            "description",
            "wikipedia",
            "time_zone",
        ]
        labels = {"handles": "Its own handles", "wikipedia": "Wikipedia article"}
        widgets = {"description": forms.Textarea(attrs={"rows": 2})}
        help_texts = {
            "name": "As people write it in posts.",
            "handles": "Separated by commas. Their posts are kept apart from what others say.",
            "domain": "Its industry, such as banking. Entities in one domain are compared.",
            "description": "One line on what it does. This tells it apart from its namesakes.",
        }

    def clean_aliases(self) -> list[str]:
        return [alias for alias in self.cleaned_data["aliases"] if alias]

    def clean_wikipedia(self) -> str:
        return title_in(self.cleaned_data["wikipedia"])

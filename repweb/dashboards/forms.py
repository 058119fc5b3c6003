from typing import Any

from django import forms

from repweb.accounts.models import User
from repweb.dashboards.comparison import possible_competitors
from repweb.entities.models import Entity


class CompetitorsForm(forms.Form):
    competitors = forms.ModelMultipleChoiceField(
        Entity.objects.none(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Saved for this entity and used in its reports. With none, its domain is used.",
    )

    def __init__(self, user: User, entity: Entity, data: Any = None) -> None:
        saved = list(entity.competitors.values_list("pk", flat=True))
        super().__init__(data, initial={"competitors": saved})
        field = self.fields["competitors"]
        assert isinstance(field, forms.ModelMultipleChoiceField)
        field.queryset = possible_competitors(user, entity)

from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict


class FormRenderer(TemplatesSetting):
    form_template_name = "ui/form.html"
    field_template_name = "ui/field.html"


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, it binds an empty submission too."""
    return request.POST if request.method == "POST" else None

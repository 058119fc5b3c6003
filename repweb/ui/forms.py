from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme


class FormRenderer(TemplatesSetting):
    form_template_name = "ui/form.html"
    field_template_name = "ui/field.html"


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, it binds an empty submission too."""
    return request.POST if request.method == "POST" else None


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Redirects to the path that the form's `next` field names, if it is one of this site's."""
    path = request.POST.get("next", "")
    is_local = path.startswith("/") and url_has_allowed_host_and_scheme(path, None)
    return redirect(path if is_local else otherwise)

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role
from repweb.entities.changes import save_entity
from repweb.entities.forms import EntityForm
from repweb.ui.forms import posted


@allow(Role.ANALYST)
def edit(request: Request, entity_id: int | None = None) -> HttpResponse:
    form = EntityForm(
        posted(request), instance=get_entity(request, entity_id) if entity_id else None
    )
    if form.is_valid():
        job = save_entity(form.instance)
        messages.success(request, "Saved. Its tweets are being updated." if job else "Saved.")
        return redirect(form.instance)
    # A second copy, since a rejected form has changed its instance.
    entity = get_entity(request, entity_id) if entity_id else None
    template = "entities/edit.html" if entity else "entities/new.html"
    return render(request, template, {"form": form, "entity": entity})

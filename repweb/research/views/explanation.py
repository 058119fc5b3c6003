from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.errors import UserError
from repweb.mentions.filters import MentionFilter
from repweb.research.explanations import explain


@allow(Role.VIEWER)
def explanation(request: Request, mention_id: int) -> HttpResponse:
    visible = MentionFilter(request.user, {}).mentions().select_related("tweet", "entity")
    mention = get_object_or_404(visible, pk=mention_id)
    context: dict[str, object] = {"mention": mention}
    try:
        context["explanation"] = explain(mention)
    except UserError as error:
        context["error"] = error
    return render(request, "research/explanation.html", context)

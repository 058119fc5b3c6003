from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.jobs.models import Job
from repweb.labelling import rules
from repweb.labelling.forms import RuleForm
from repweb.labelling.listing import list_mentions
from repweb.labelling.models import Rule
from repweb.mentions.filters import MentionFilter
from repweb.ui.forms import posted

PREVIEWED = 5


@allow(Role.ANALYST)
def rule_list(request: Request) -> HttpResponse:
    """The query string fills in the form, so that a search can be turned into a rule."""
    form = RuleForm(posted(request), initial=request.GET.dict())
    if form.is_valid():
        rules.add_rule(form.rule(), request.user)
        messages.success(request, "The rule is saved. It applies to past and future tweets.")
        return redirect("labelling:rules")
    stored = Rule.objects.select_related("entity", "created_by")
    context = {
        "form": form,
        "rules": [(rule, urlencode(rule.parameters())) for rule in stored],
        "job": Job.objects.filter(kind="labelling.rules").order_by("pk").last(),
    }
    return render(request, "labelling/rules.html", context)


@allow(Role.ANALYST)
def preview(request: Request) -> HttpResponse:
    form = RuleForm(request.GET)
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        rule = form.rule()
        selection = MentionFilter(request.user, rule.parameters())
        context |= {
            "rule": rule,
            "preview": rules.preview(rule),
            "query": selection.query_string(),
            "examples": list_mentions(selection, size=PREVIEWED).rows,
        }
    return render(request, "labelling/rule_preview.html", context)


@allow(Role.ANALYST)
@require_POST
def delete(request: Request, rule_id: int) -> HttpResponse:
    rules.delete_rule(get_object_or_404(Rule, pk=rule_id), request.user)
    messages.success(request, "The rule is deleted.")
    return redirect("labelling:rules")

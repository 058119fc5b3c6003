from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from repweb.accounts.access import ANYONE, Request, allow
from repweb.accounts.forms import AdministratorForm, SignInForm, TokenForm, UserForm
from repweb.accounts.models import ApiToken, Role, User
from repweb.accounts.setup import password_path, setup_token
from repweb.jobs.locks import Lock, holding
from repweb.ui.forms import posted


class SignInView(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(needs_setup=setup_token() is not None, **kwargs)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "throttled"):
            response.status_code = 429
        return response


@allow(ANYONE)
def setup(request: HttpRequest, token: str) -> HttpResponse:
    with holding(Lock.SETUP):
        expected = setup_token()
        if not expected or not constant_time_compare(token, expected):
            raise Http404
        form = AdministratorForm(posted(request), instance=User(role=Role.ADMINISTRATOR))
        if form.is_valid():
            login(request, form.save())
            return redirect("/")
    return render(request, "accounts/setup.html", {"form": form})


@allow(Role.VIEWER)
def change_password(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, posted(request))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("accounts:account")
    return render(request, "accounts/password.html", {"form": form})


@allow(Role.VIEWER)
@never_cache
def account(request: Request) -> HttpResponse:
    form = TokenForm(posted(request))
    new_token = None
    if form.is_valid():
        new_token = ApiToken.issue(request.user, form.cleaned_data["name"])
        form = TokenForm()
    context = {"form": form, "new_token": new_token, "tokens": request.user.tokens.order_by("pk")}
    return render(request, "accounts/account.html", context)


@allow(Role.VIEWER)
@require_POST
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=token_id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("accounts:account")


@allow(Role.ADMINISTRATOR)
def user_list(request: Request) -> HttpResponse:
    users = User.objects.order_by("username").prefetch_related("granted")
    return render(request, "accounts/users.html", {"users": users})


@allow(Role.ADMINISTRATOR)
def edit_user(request: Request, user_id: int | None = None) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id) if user_id else None
    form = UserForm(posted(request), instance=person)
    if person == request.user:
        # So that one administrator always remains.
        form.fields["role"].disabled = form.fields["is_active"].disabled = True
    if not form.is_valid():
        return render(request, "accounts/user_form.html", {"form": form, "person": person})
    if person:
        messages.success(request, f"Saved {form.save().username}.")
        return redirect("accounts:users")
    form.instance.set_unusable_password()
    return _show_password_link(request, form.save())


@allow(Role.ADMINISTRATOR)
@require_POST
def reset_password(request: Request, user_id: int) -> HttpResponse:
    return _show_password_link(request, get_object_or_404(User, pk=user_id))


def _show_password_link(request: Request, person: User) -> HttpResponse:
    link = request.build_absolute_uri(password_path(person))
    return render(request, "accounts/password_link.html", {"person": person, "link": link})

from django.contrib.auth.views import LogoutView, PasswordResetConfirmView
from django.urls import path

from repweb.accounts import views
from repweb.accounts.access import ANYONE, allow
from repweb.accounts.models import Role

set_password = PasswordResetConfirmView.as_view(
    template_name="accounts/set_password.html", post_reset_login=True, success_url="/"
)

app_name = "accounts"
urlpatterns = [
    path("setup/<token>/", views.setup, name="setup"),
    path("sign-in/", allow(ANYONE)(views.SignInView.as_view()), name="sign_in"),
    path("sign-out/", allow(Role.VIEWER)(LogoutView.as_view()), name="sign_out"),
    path("set-password/<uidb64>/<token>/", allow(ANYONE)(set_password), name="set_password"),
    path("account/", views.account, name="account"),
    path("account/password/", views.change_password, name="change_password"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke_token"),
    path("users/", views.user_list, name="users"),
    path("users/new/", views.edit_user, name="new_user"),
    path("users/<int:user_id>/", views.edit_user, name="edit_user"),
    path("users/<int:user_id>/password/", views.reset_password, name="reset_password"),
]

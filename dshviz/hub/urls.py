"""A hub's routes: the usual ones, with its own login, accounts and admin."""

from django.urls import include, path

from dshviz import urls
from dshviz.hub import account, login
from dshviz.hub.admin import site

urlpatterns = [
    *urls.shared_patterns,
    path("login/", login.log_in, name="login"),
    path("logout/", login.log_out, name="logout"),
    path("", include("sessions_app.api.push")),
    path("account/", account.account_page, name="account"),
    path("account/password", account.change_password, name="change-password"),
    path("account/tokens", account.add_token, name="add-token"),
    path("account/tokens/<int:token_id>/revoke", account.revoke_token, name="revoke-token"),
    path("account/withdrawn/<int:forgotten_id>/allow", account.allow_again, name="allow-again"),
    path("admin/", site.urls),
]
handler404 = urls.handler404
handler500 = urls.handler500

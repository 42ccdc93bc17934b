"""The form that adds or changes another machine."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from sessions_app.models import Peer
from sessions_app.queries.machines import is_name_used_by_another_peer
from sessions_app.sync import registry

NAME = re.compile(r"\w[\w.-]*")


class PeerForm(forms.Form):
    name = forms.CharField(max_length=40)
    address = forms.CharField(max_length=300)
    token = forms.CharField(
        max_length=1000, required=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    # The box always starts empty, so that the consent given for one address does not apply to a new one.
    plain_http = forms.BooleanField(required=False)

    def __init__(self, data: Any = None, peer: Peer | None = None) -> None:
        self.peer = peer or Peer()
        super().__init__(data, initial={"name": self.peer.name, "address": self.peer.address})

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if not NAME.fullmatch(name):
            raise forms.ValidationError(_("Use letters, digits, dots and hyphens, and begin with a letter or digit."))
        if is_name_used_by_another_peer(name, self.peer):
            raise forms.ValidationError(_("Another machine has this name."))
        return name

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"].lower().rstrip("/")
        if not registry.is_valid_address(address):
            raise forms.ValidationError(_("Give http:// or https://, a host and perhaps a port, and nothing else."))
        return address

    def clean_token(self) -> str:
        token: str = self.cleaned_data["token"]
        if not token.isprintable():
            raise forms.ValidationError(_("A token cannot hold line breaks or control characters."))
        return token

    def clean(self) -> None:
        """Require a token for a new address, and the user's consent for an address that is not encrypted."""
        values = self.cleaned_data
        if "address" not in values:
            return
        is_same_address = values["address"] == self.peer.address
        if not is_same_address and values.get("token") == "":
            self.add_error("token", _("Enter the token for this address."))
        has_consent = values["plain_http"] or (is_same_address and self.peer.plain_http)
        needs_consent = registry.is_unencrypted_remote(values["address"])
        values["plain_http"] = needs_consent  # consent is saved only for an address that needs it
        if needs_consent and not has_consent:
            self.add_error("plain_http", _("This address is not encrypted. Use https://, or tick this box."))

    def save(self) -> Peer:
        for name in ("name", "address", "plain_http"):
            setattr(self.peer, name, self.cleaned_data[name])
        registry.save(self.peer, self.cleaned_data["token"])
        return self.peer

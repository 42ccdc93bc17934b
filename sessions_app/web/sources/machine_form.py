"""What a user may enter for a machine."""

import re
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.utils.translation import gettext as _

from sessions_app.models import Peer
from sessions_app.sync import registry

NAME = re.compile(r"\w[\w.-]*")
ADDRESS = re.compile(
    r"https?://(?:(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?"
)


class PeerForm(forms.Form):
    name = forms.CharField(max_length=40)
    address = forms.CharField(max_length=300)
    token = forms.CharField(
        max_length=1000, required=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    # Never ticked beforehand, or consent for one address would pass to the next.
    plain_http = forms.BooleanField(required=False)

    def __init__(self, data: Any = None, peer: Peer | None = None) -> None:
        self.peer = peer or Peer()
        super().__init__(data, initial={"name": self.peer.name, "address": self.peer.address})

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if not NAME.fullmatch(name):
            raise forms.ValidationError(_("Use letters, digits, dots and hyphens, and begin with a letter or digit."))
        if Peer.objects.filter(name__iexact=name).exclude(pk=self.peer.pk).exists():
            raise forms.ValidationError(_("Another machine has this name."))
        return name

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"].lower().rstrip("/")
        try:
            urlsplit(address)
            match = ADDRESS.fullmatch(address)
        except ValueError:  # brackets around what is no IPv6 address
            match = None
        if not match or not 0 < int(match["port"] or 1) < 65536:
            raise forms.ValidationError(_("Give http:// or https://, a host and perhaps a port, and nothing else."))
        return address

    def clean_token(self) -> str:
        token: str = self.cleaned_data["token"]
        if not token.isprintable():
            raise forms.ValidationError(_("A token cannot hold line breaks or control characters."))
        return token

    def clean(self) -> None:
        given = self.cleaned_data
        if "address" not in given:
            return
        unmoved = given["address"] == self.peer.address
        if not unmoved and given.get("token") == "":
            self.add_error("token", _("Enter the token for this address."))
        consent = given["plain_http"] or (unmoved and self.peer.plain_http)
        given["plain_http"] = registry.is_exposed(given["address"])
        if given["plain_http"] and not consent:
            self.add_error("plain_http", _("This address is not encrypted. Use https://, or tick this box."))

    def save(self) -> Peer:
        for name in ("name", "address", "plain_http"):
            setattr(self.peer, name, self.cleaned_data[name])
        registry.save(self.peer, self.cleaned_data["token"])
        return self.peer

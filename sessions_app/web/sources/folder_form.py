"""The form that adds a folder or a file of logs."""

import os
from pathlib import Path

from django import forms
from django.utils.translation import gettext as _

from sessions_app.ingest.folders import add_folders
from sessions_app.models import Folder


class FolderForm(forms.Form):
    path = forms.CharField(max_length=4096)
    machine = forms.CharField(max_length=40, required=False)

    def clean_path(self) -> Path:
        # "Copy as path" in Windows Explorer puts the path in quotes.
        text = os.path.expanduser(self.cleaned_data["path"].strip('"'))  # noqa: PTH111 (Path raises for ~nobody)
        if not Path(text).is_absolute():
            raise forms.ValidationError(_("Give the whole path, starting from the drive, / or ~."))
        if not os.path.exists(text):  # noqa: PTH110 (Path raises an error without permission)
            raise forms.ValidationError(_("The computer that runs dshviz has no such folder or file."))
        return Path(text)

    def save(self) -> list[Folder]:
        return add_folders([self.cleaned_data["path"]], machine=self.cleaned_data["machine"] or None)

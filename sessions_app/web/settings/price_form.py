"""The form that adds or changes one of the user's prices."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from sessions_app.analysis.cost.rates import RATE_KINDS
from sessions_app.models import Price
from sessions_app.queries.own_prices import has_same_price

NAME_FIELDS = ("model", "provider", "speed")
PEAK_RATE_FIELDS = [f"peak_{kind}" for kind in RATE_KINDS]
RATE_FIELDS = [*RATE_KINDS, *PEAK_RATE_FIELDS]
QUARTER_HOUR = r"\d\d?:(?:00|15|30|45)"
TIME_SPAN = re.compile(rf"(?P<start>{QUARTER_HOUR})\s*[-–]\s*(?P<end>{QUARTER_HOUR})", re.ASCII)


class PriceForm(forms.ModelForm):  # type: ignore[type-arg]
    model = forms.CharField(max_length=200)
    provider = forms.CharField(max_length=200, required=False)
    speed = forms.CharField(max_length=200, required=False)
    since = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    peak_hours = forms.CharField(max_length=200, required=False)

    class Meta:
        model = Price
        fields = [*NAME_FIELDS, "since", *RATE_FIELDS, "peak_hours", "weekdays_only"]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.auto_id = "price-%s"
        for name in RATE_FIELDS:
            self.fields[name] = forms.FloatField(min_value=0, max_value=100_000, required=name in ("input", "output"))
        self.fields["model"].widget.attrs.update(list="unpriced-models", autocomplete="off")
        self.fields["speed"].widget.attrs["placeholder"] = "standard, fast, flex"
        self.fields["peak_hours"].widget.attrs["placeholder"] = "01:00-04:00, 06:00-10:00"

    def clean_model(self) -> str:
        model: str = self.cleaned_data["model"]
        if "*" in model[:-1]:
            raise forms.ValidationError(_("A * can only come last."))
        return model

    def clean_peak_hours(self) -> str:
        spans = re.split(r"[,，]", self.cleaned_data["peak_hours"])
        return ", ".join(_clean_time_span(span.strip()) for span in spans if span.strip())

    def clean(self) -> dict[str, Any]:
        if not self.errors.keys() & {"peak_hours", *PEAK_RATE_FIELDS}:
            self._require_peak_hours_and_rates_together()
        if not self.errors.keys() & {*NAME_FIELDS, "since"}:
            self._refuse_duplicate()
        return self.cleaned_data

    def _require_peak_hours_and_rates_together(self) -> None:
        has_rates = any(self.cleaned_data[name] is not None for name in PEAK_RATE_FIELDS)
        has_hours = bool(self.cleaned_data["peak_hours"])
        if has_rates and not has_hours:
            self.add_error("peak_hours", _("Say in which hours the peak rates hold."))
        elif has_hours and not has_rates:
            self.add_error("peak_input", _("Give at least one peak rate."))

    def _refuse_duplicate(self) -> None:
        values = self.cleaned_data
        if has_same_price(values["model"], values["provider"], values["speed"], values["since"], self.instance.pk):
            self.add_error("since", _("This model already has a price from that date."))


def _clean_time_span(text: str) -> str:
    """Turn a span such as "1:00 – 4:30" into "01:00-04:30", or raise ValidationError."""
    if match := TIME_SPAN.fullmatch(text):
        start, end = match["start"].zfill(5), match["end"].zfill(5)
        if start != end and start < "24:00" and end <= "24:00":
            return f"{start}-{end}"
    raise forms.ValidationError(_("Write spans such as 01:00-04:30, in whole quarters of an hour."))

"""Adding, changing and removing the user's prices."""

import re
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from sessions_app.analysis.cost.rates import RATE_KINDS
from sessions_app.db.prices import unpriced_models
from sessions_app.formatting.money import why_unpriced
from sessions_app.models import Price
from sessions_app.queries.costs import overrides
from sessions_app.web.common import integer, page

DONE = "/settings/#prices"
PEAK_RATES = [f"peak_{kind}" for kind in RATE_KINDS]
RATES = [*RATE_KINDS, *PEAK_RATES]
NAMES = ("model", "provider", "speed")
MAX_UNPRICED = 30
SPAN = re.compile(r"(\d\d?):(00|15|30|45)\s*[-–]\s*(\d\d?):(00|15|30|45)", re.ASCII)


class PriceForm(forms.ModelForm):  # type: ignore[type-arg]
    model = forms.CharField(max_length=200)
    provider = forms.CharField(max_length=200, required=False)
    speed = forms.CharField(max_length=200, required=False)
    since = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    peak_hours = forms.CharField(max_length=200, required=False)

    class Meta:
        model = Price
        fields = [*NAMES, "since", *RATES, "peak_hours", "weekdays_only"]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.auto_id = "price-%s"
        for name in RATES:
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
        spans = []
        for text in filter(str.strip, re.split(r"[,，]", self.cleaned_data["peak_hours"])):
            match = SPAN.fullmatch(text.strip())
            start, end = (f"{match[at]:0>2}:{match[at + 1]}" for at in (1, 3)) if match else ("", "")
            if start == end or start >= "24:00" or end > "24:00":
                raise forms.ValidationError(_("Write spans such as 01:00-04:30, in whole quarters of an hour."))
            spans.append(f"{start}-{end}")
        return ", ".join(spans)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors.keys() & {"peak_hours", *PEAK_RATES}:
            has_rates = any(given[name] is not None for name in PEAK_RATES)
            if has_rates and not given["peak_hours"]:
                self.add_error("peak_hours", _("Say in which hours the peak rates hold."))
            elif given["peak_hours"] and not has_rates:
                self.add_error("peak_input", _("Give at least one peak rate."))
        if not self.errors.keys() & {*NAMES, "since"}:
            same = Price.objects.filter(since=given["since"], **{f"{name}__iexact": given[name] for name in NAMES})
            if same.exclude(pk=self.instance.pk).exists():
                self.add_error("since", _("This model already has a price from that date."))
        return given


def price_context(form: PriceForm) -> dict[str, Any]:
    return {
        "price_form": form,
        "own_prices": overrides(),
        "unpriced": unpriced_models()[:MAX_UNPRICED],
        "why_unpriced": why_unpriced,
    }


@require_http_methods(["GET", "HEAD", "POST"])
def prices(request: HttpRequest) -> HttpResponse:
    """`id` names the price to change, and `model`, `provider` and `speed` fill in a new one."""
    price = Price.objects.filter(pk=integer(request, "id") or 0).first()
    if "remove" in request.POST:
        if price:
            price.delete()
        return HttpResponseRedirect(DONE)
    if "id" in request.GET and not price:
        raise Http404
    if request.method != "POST":
        form = PriceForm(instance=price, initial={} if price else {name: request.GET.get(name) for name in NAMES})
    elif (form := PriceForm(request.POST, instance=price)).is_valid():
        form.save()
        return HttpResponseRedirect(DONE)
    return page(request, "prices.html", price_context(form), 400 if form.errors else 200)

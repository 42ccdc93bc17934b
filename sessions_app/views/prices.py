"""Adding, changing and removing the user's prices."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.views.decorators.http import require_http_methods

from sessions_app.display.prices import PriceForm
from sessions_app.models import Price
from sessions_app.views.common import integer, page

DONE = "/settings/#prices"


@require_http_methods(["GET", "HEAD", "POST"])
def prices(request: HttpRequest) -> HttpResponse:
    """`id` names the price to change, and `model` fills in a new one."""
    price = Price.objects.filter(pk=integer(request, "id") or 0).first()
    if "remove" in request.POST:
        if price:
            price.delete()
        return HttpResponseRedirect(DONE)
    if "id" in request.GET and not price:
        raise Http404
    if request.method != "POST":
        form = PriceForm(instance=price, initial={} if price else {"model": request.GET.get("model")})
    elif (form := PriceForm(request.POST, instance=price)).is_valid():
        form.save()
        return HttpResponseRedirect(DONE)
    return page(request, "prices.html", {"given_price_form": form}, 400 if form.errors else 200)

"""Makes every error of the API a JSON object. Django and ninja would give some, such as a wrong method, as text."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from dshviz.access import View
from sessions_app.web.common import is_api_request


def errors_as_json(get_response: View) -> View:
    """Middleware that turns the API's errors into JSON, and tells browsers not to keep the API's answers."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not is_api_request(request):
            return response
        # A 401 is left alone: it is JSON already, or it is the login form for a browser.
        is_error = response.status_code >= 400 and response.status_code != 401
        if is_error and "json" not in response.get("Content-Type", ""):
            response = _json_error(request, response)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def _json_error(request: HttpRequest, response: HttpResponse) -> JsonResponse:
    if allowed_methods := response.get("Allow"):
        message = f"{request.method} is not allowed here. Use {allowed_methods}."
        return JsonResponse({"error": message}, status=response.status_code, headers={"Allow": allowed_methods})
    return JsonResponse({"error": response.reason_phrase}, status=response.status_code)

"""Errors that Django or ninja would give as text or HTML, such as a wrong method, become {"error"} too."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from dshviz.access import View


def as_json(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not request.path.startswith("/api/"):
            return response
        # A 401 is JSON already, except that a browser gets the login form.
        if (
            response.status_code >= 400
            and response.status_code != 401
            and "json" not in response.get("Content-Type", "")
        ):
            message, headers = response.reason_phrase, {}
            if allowed := response.get("Allow"):
                message, headers = f"{request.method} is not allowed here. Use {allowed}.", {"Allow": allowed}
            response = JsonResponse({"error": message}, status=response.status_code, headers=headers)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware

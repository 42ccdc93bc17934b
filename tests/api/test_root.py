import pytest
from jsonschema import Draft202012Validator

from sessions_app.demo.builder import DshLog


def without_extra_fields(schema):
    """Return the schema changed so that a field which it does not name is an error."""
    if isinstance(schema, dict):
        schema = {name: without_extra_fields(value) for name, value in schema.items()}
        return {"additionalProperties": False, **schema} if "properties" in schema and "type" in schema else schema
    return schema


REQUIRED_PARAMS = {
    "/api/search": {"q": "heron"},
    "/api/blame": {"path": "cart.py"},
    "/api/compare": {"a": "s1", "b": "s1"},
}


def test_every_json_route_answers_as_its_schema_says(library):
    document = library.json("/api/openapi.json")
    checked = []
    for path, methods in document["paths"].items():
        url = path.format(id="s1", line=1, event=1)
        response = library.client.get(url, REQUIRED_PARAMS.get(path, {}))
        assert response.status_code == 200, url
        if declared := methods["get"]["responses"]["200"].get("content", {}).get("application/json"):
            schema = {**declared["schema"], "components": without_extra_fields(document["components"])}
            Draft202012Validator(schema).validate(response.json())
            checked.append(path)
        assert "default" in methods["get"]["responses"]
    assert {"/api/sessions", "/api/sources", "/api/sessions/{id}", "/api/sessions/{id}/steps"} <= {*checked}


ERRORS = [
    ("sessions?limit=501", 400, "limit"),
    ("sessions?status=fine", 400, "status"),
    ("sessions?changed_after=yesterday", 400, "changed_after"),
    ("sessions?sort=colour", 400, "sort"),
    ("sessions?fields=colour", 400, "colour"),
    ("sessions?cursor=%E2%9C%93", 400, "cursor"),
    ("sessions?id=" + "a," * 501, 400, "500"),
    ("sessions?" + "a=1&" * 1001, 400, "Bad Request"),
    ("search?q=a&kind=colour", 400, "kind: "),
    ("search?q=" + "a" * 501, 400, "500"),
    ("sources?cursor=1", 400, "cursor"),
    ("sessions/s1/events?after=" + "9" * 30, 400, "after"),
    ("sessions/s1/events/" + "9" * 30, 404, "line"),
    ("sessions/nobody", 404, "nobody"),
    ("sessions/%00/tools", 404, "No session"),
    ("nothing", 404, "no such"),
    ("", 404, "no such"),
]


@pytest.mark.parametrize(("url", "status", "cause"), ERRORS, ids=[url[:40] for url, _status, _cause in ERRORS])
def test_every_error_is_json_that_names_its_cause(app, url, status, cause):
    app.ingest(DshLog().exchange("Hello"))
    response = app.client.get(f"/api/{url}")
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_a_wrong_method_is_a_json_error_too(app):
    response = app.client.post("/api/sessions")
    assert (response.status_code, response["Allow"]) == (405, "GET")
    assert response.json() == {"error": "POST is not allowed here. Use GET."}

"""The requests that Codex sends to the user, and the form of their answers."""

from dshviz.workspace.codex.items import Item, ItemKind, ItemStatus
from sessions_app.lib.json_values import dump
from sessions_app.transcript import Json

PERMISSIONS_REQUEST = "item/permissions/requestApproval"


def request_key(request_id: int | str) -> str:
    return f"request-{request_id}"


def read_request(request: Json, items: dict[str, Item]) -> Item:
    """Return the item that asks the user. `items` are the turn's earlier items."""
    params = request["params"]
    item = Item(request_key(request["id"]), ItemKind.APPROVAL, text=params.get("reason") or "")
    item.status = ItemStatus.WAITING
    if request["method"] == "item/commandExecution/requestApproval":
        extras = {
            name: params[name] for name in ("networkApprovalContext", "additionalPermissions") if params.get(name)
        }
        item.title = params.get("command") or ""
        item.detail = {"folder": params.get("cwd"), "permissions": dump(extras) if extras else ""}
    elif request["method"] == "item/fileChange/requestApproval" and params["itemId"] in items:
        # The request does not name the files, but the edit that it belongs to does.
        item.detail = items[params["itemId"]].detail
    elif request["method"] == PERMISSIONS_REQUEST:
        item.detail = {"permissions": dump(params["permissions"])}
    elif request["method"] == "item/tool/requestUserInput":
        item.kind = ItemKind.QUESTION
        item.detail = {"questions": params["questions"]}
    else:
        return Item(item.key, ItemKind.UNSUPPORTED, request["method"], status=ItemStatus.DECLINED)
    return item


def result_for(request: Json, reply: Json) -> Json:
    """Return what Codex expects for the user's reply, which has either `answers` or `allow`."""
    if "answers" in reply:
        return {"answers": {question: {"answers": [answer]} for question, answer in reply["answers"].items()}}
    if request["method"] == PERMISSIONS_REQUEST:
        return {"permissions": request["params"]["permissions"] if reply["allow"] else {}, "scope": "turn"}
    return {"decision": "accept" if reply["allow"] else "decline"}


def record_reply(item: Item, reply: Json) -> None:
    """Close the item with the user's reply. The answer to a secret question is not kept."""
    item.status = ItemStatus.DONE if reply.get("allow", True) else ItemStatus.DECLINED
    for question in item.detail.get("questions", []):
        question["answer"] = "••••••" if question.get("isSecret") else reply["answers"].get(question["id"], "")

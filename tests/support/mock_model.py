"""A scripted model on loopback that real Codex accepts as its Responses API. Standard library only.

Words in the last user message choose what the model does. The last line that holds a `mock:` word is the
script, so give every question a word if the prompt quotes earlier questions above it. The words on that line
are played in order until one ends the turn, and the text after a word is its argument:

    mock:reply [TEXT]             answer TEXT; this is also what a message without any word gets
    mock:slow [SECONDS]           stream an answer over that long (3)
    mock:hang                     stream a few words, then wait for release() or for Codex to hang up
    mock:run [COMMAND]            run a command in the sandbox
    mock:approve [COMMAND]        ask to run a command outside the sandbox, which needs approval
    mock:edit PATH | OLD | NEW    replace the whole line OLD with apply_patch
    mock:create PATH | TEXT       add a file with apply_patch
    mock:plan                     publish a plan of three steps
    mock:ask [QUESTION]           ask the user a question with two options
    mock:delegate [TASK]          start a subagent, which gets the plain answer
    mock:mcp SERVER TOOL JSON     call a tool of an MCP server with these arguments
    mock:search [QUERY]           report a web search, then answer
    mock:json [JSON]              answer JSON; left out, it is made up to fit the turn's output schema
    mock:fail [STATUS]            answer with an HTTP error (500)
    mock:overflow                 say that the context is too long
    mock:drop                     cut the stream in the middle of an answer

`mock:plan mock:edit prd.md | old | new mock:hang` thus plans, edits and waits to be stopped. After the last tool
the answer quotes that tool's output. In TEXT and NEW, the two characters \\n make a new line. Codex's automatic
reviewer allows every action, unless the text `mock-deny` is in the command.

`plan` and `ask` need tools that Codex leaves off. write_config does not turn them on, so that tests show whether
the client does. `delegate` works with the model gpt-5.5.

For example:

    with MockModel() as model:
        write_config(codex_home, model.url)
        ...  # run `codex app-server` with CODEX_HOME=codex_home
        assert "the sibling's question" not in model.requests[-1].text
"""

import json
import re
import select
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

Json = dict[str, Any]

MODEL = "gpt-5.5"
TOOL_WORDS = ("run", "approve", "edit", "create", "plan", "ask", "delegate", "mcp")
FINAL_WORDS = ("reply", "slow", "hang", "search", "json", "fail", "overflow", "drop")
WORD = re.compile(rf"\bmock:({'|'.join(TOOL_WORDS + FINAL_WORDS)})\b")
TOOL_OUTPUTS = {"function_call_output", "custom_tool_call_output"}
CONFIG = """\
model = "{model}"
model_provider = "mock"
model_reasoning_summary = "detailed"
check_for_update_on_startup = false

[model_providers.mock]
name = "Mock"
base_url = "{url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = {retries}

# Otherwise every temporary folder of a test counts as part of the workspace.
[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true

[analytics]
enabled = false

[features]
plugins = false
"""


def write_config(codex_home: Path, url: str, *, model: str = MODEL, retries: int = 0) -> Path:
    """Point a scratch CODEX_HOME at the mock. No key or login is needed. A config not written here is refused."""
    path = codex_home / "config.toml"
    if path.exists() and "[model_providers.mock]" not in path.read_text(encoding="utf-8"):
        raise FileExistsError(f"{path} looks like a real configuration. Use an empty folder.")
    codex_home.mkdir(parents=True, exist_ok=True)
    path.write_text(CONFIG.format(model=model, url=url, retries=retries), encoding="utf-8")
    return path


@dataclass(frozen=True)
class Request:
    """One call that Codex made to the model."""

    headers: dict[str, str]  # names in lower case; never the Authorization header
    body: Json

    @property
    def thread_id(self) -> str:
        return self.headers.get("thread-id", "")

    @property
    def text(self) -> str:
        """All the context that was sent: messages, tool calls and tool outputs."""
        return "\n".join(_text(item) for item in self.body["input"])

    def messages(self, role: str) -> list[str]:
        """The texts of one role: user, assistant or developer. Codex adds user messages of its own."""
        return [_text(item) for item in self.body["input"] if item.get("role") == role]

    @property
    def prompt(self) -> str:
        return next(reversed(self.messages("user")), "")

    @property
    def tool_outputs(self) -> list[str]:
        """What tools have returned since the last user message."""
        outputs: list[str] = []
        for item in self.body["input"]:
            if item.get("role") == "user":
                outputs = []
            elif item.get("type") in TOOL_OUTPUTS:
                outputs.append(_text(item))
        return outputs

    @property
    def schema(self) -> Json | None:
        schema: Json | None = ((self.body.get("text") or {}).get("format") or {}).get("schema")
        return schema


class MockModel(ThreadingHTTPServer):
    """Serves while it is used as a context manager. `requests` holds every call, oldest first."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests: list[Request] = []
        self.releases = 0
        self.streamed_at: dict[str, float] = {}  # when each word of an answer was last sent

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
        self.shutdown()
        self.server_close()

    def release(self) -> None:
        """Let every `mock:hang` that is waiting now finish its answer."""
        self.releases += 1


class _Handler(BaseHTTPRequestHandler):
    server: MockModel
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        self.refuse(404, "Only POST /v1/responses is served.")

    def do_POST(self) -> None:
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/v1/responses":
            return self.do_GET()
        try:
            body = json.loads(data)
            headers = {name.lower(): value for name, value in self.headers.items() if name.lower() != "authorization"}
            request = Request(headers, body)
            self.server.requests.append(request)
            with suppress(ConnectionError):  # an interrupted turn hangs up
                self.play(request, *_next_step(request))
        except (ValueError, KeyError, TypeError) as error:
            self.refuse(400, f"The mock cannot play this request: {error!r}")
        return None

    def play(self, request: Request, word: str, argument: str) -> None:
        if word == "fail":
            self.refuse(int(argument or 500), "The mock was told to fail.")
            return
        call = _tool_call(word, argument) if word in TOOL_WORDS else None
        seconds = float(argument or 3) if word == "slow" else 0
        response = {"id": _new_id("resp")}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.emit("created", response=response)
        if word == "overflow":
            error = {"code": "context_length_exceeded", "message": "The input is larger than the context window."}
            self.emit("failed", response={**response, "error": error})
            return
        self.think(f"**Following the script**\n\nThe next word is {word}.")
        if word == "search":
            action = {"type": "search", "query": argument or "mock query"}
            self.emit("output_item.done", item={"type": "web_search_call", "id": _new_id("ws"), "action": action})
        if call:
            self.emit("output_item.done", item=call)
        else:
            self.say(_answer(request, word, argument), word, seconds)
        tokens = len(request.text) // 4
        usage = {"input_tokens": tokens, "output_tokens": 20, "total_tokens": tokens + 20}
        self.emit("completed", response={**response, "usage": usage})

    def think(self, text: str) -> None:
        item = {"type": "reasoning", "id": _new_id("rs"), "summary": []}
        self.emit("output_item.added", item=item)
        self.emit("reasoning_summary_part.added", item_id=item["id"], summary_index=0)
        self.emit("reasoning_summary_text.delta", item_id=item["id"], summary_index=0, delta=text)
        self.emit("reasoning_summary_text.done", item_id=item["id"], summary_index=0, text=text)
        self.emit("output_item.done", item={**item, "summary": [{"type": "summary_text", "text": text}]})

    def say(self, text: str, word: str, seconds: float) -> None:
        item = {"type": "message", "id": _new_id("msg"), "role": "assistant", "phase": "final_answer", "content": []}
        pieces = re.findall(r"\S+\s*|\s+", text)
        releases = self.server.releases
        self.emit("output_item.added", item=item)
        for index, piece in enumerate(pieces):
            if index == 3 and word == "drop":
                raise ConnectionAbortedError
            while index == 3 and word == "hang" and self.server.releases == releases:
                if select.select([self.connection], [], [], 0.02)[0]:  # readable means closed
                    raise ConnectionAbortedError
            self.server.streamed_at[piece.strip()] = time.time()
            self.emit("output_text.delta", item_id=item["id"], delta=piece)
            time.sleep(seconds / len(pieces))
        self.emit("output_item.done", item={**item, "content": [{"type": "output_text", "text": text}]})

    def emit(self, kind: str, **fields: Any) -> None:
        event = {"type": f"response.{kind}", **fields}
        self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def refuse(self, status: int, message: str) -> None:
        data = json.dumps({"error": {"message": message}}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _next_step(request: Request) -> tuple[str, str]:
    """The mock keeps no state: the number of tool outputs so far says how far the script has come."""
    if request.headers.get("x-openai-subagent") == "guardian":
        action = request.prompt.rpartition("APPROVAL REQUEST START")[2]  # what comes before it is history
        return "json", json.dumps({"outcome": "deny" if "mock-deny" in action else "allow"})
    line = next((line for line in reversed(request.prompt.splitlines()) if WORD.search(line)), "")
    parts = WORD.split(line)[1:]
    steps = list(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))
    done = len(request.tool_outputs)
    return steps[done] if done < len(steps) else ("reply", "")


def _answer(request: Request, word: str, argument: str) -> str:
    if word == "json":
        return argument or json.dumps(_example(request.schema or {"type": "object"}))
    if word in ("slow", "hang", "drop"):
        return " ".join(f"word{number}" for number in range(1, 31))
    if word == "reply" and argument:
        return argument.replace("\\n", "\n")
    if request.schema:
        return json.dumps(_example(request.schema))
    return f"The tool said: {request.tool_outputs[-1]}" if request.tool_outputs else "This is the mock's answer."


def _tool_call(word: str, argument: str) -> Json:
    call = {"id": _new_id("call"), "call_id": _new_id("call")}
    if word in ("edit", "create"):
        return {**call, "type": "custom_tool_call", "name": "apply_patch", "input": _patch(word, argument)}
    arguments: Json
    if word == "plan":
        steps = {"Read the document": "completed", "Draft the change": "in_progress", "Check it": "pending"}
        name, arguments = "update_plan", {"plan": [{"step": step, "status": state} for step, state in steps.items()]}
    elif word == "ask":
        options = [{"label": "Yes", "description": "Go ahead."}, {"label": "No", "description": "Leave it."}]
        question = {"id": "choice", "header": "Choice", "question": argument or "Shall I go on?", "options": options}
        name, arguments = "request_user_input", {"questions": [question]}
    elif word == "mcp":
        server, name, text = argument.split(" ", 2)
        call["namespace"] = f"mcp__{server}"
        arguments = json.loads(text)
    elif word == "delegate":
        call["namespace"] = "multi_agent_v1"
        name, arguments = "spawn_agent", {"message": argument or "Check the document."}
    else:
        name, arguments = "exec_command", {"cmd": argument or "echo one; sleep 0.3; echo two", "login": False}
        if word == "approve":
            arguments |= {"sandbox_permissions": "require_escalated", "justification": "May I leave the sandbox?"}
    return {**call, "type": "function_call", "name": name, "arguments": json.dumps(arguments)}


def _patch(word: str, argument: str) -> str:
    if word == "edit":
        path, old, new = argument.split(" | ", 2)
        head = f"*** Update File: {path}\n@@\n-{old}\n"
    else:
        path, new = argument.split(" | ", 1)
        head = f"*** Add File: {path}\n"
    added = "".join(f"+{line}\n" for line in new.split("\\n"))
    return f"*** Begin Patch\n{head}{added}*** End Patch\n"


def _example(schema: Json, name: str = "text") -> Any:
    """A value that fits a plain JSON schema: no $ref, patterns or bounds."""
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return _example(schema["anyOf"][0], name)
    kind = schema.get("type", "string")
    kind = kind[0] if isinstance(kind, list) else kind
    if kind == "object":
        return {key: _example(value, key) for key, value in schema.get("properties", {}).items()}
    if kind == "array":
        return [_example(schema.get("items", {}), name)]
    return {"string": f"mock {name}", "integer": 1, "number": 1, "boolean": True, "null": None}[kind]


def _text(item: Json) -> str:
    value = item.get("content") or item.get("output") or item.get("arguments") or item.get("input") or ""
    return value if isinstance(value, str) else "\n".join(part.get("text", "") for part in value)


def _new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex}"

"""Made-up logs of Kimi Code CLI."""

import json

KEY = "session_33333333-0000-4000-8000-000000000001"
FORK = "session_33333333-0000-4000-8000-000000000002"
CHILD = f"{KEY}_agent-0"
START = 1_700_000_000_000
USAGE = {"inputOther": 10, "inputCacheRead": 60, "inputCacheCreation": 30, "output": 5}
LOOP = "context.append_loop_event"


def text(words):
    return [{"type": "text", "text": words}]


def tool(name, arguments, output="", *, decision="", display=None, **result):
    """Return a call with its result. `decision` adds a request for approval."""
    return {"name": name, "args": arguments, "display": display}, {"output": output, **result}, decision


def bash(command, output="", code=0, **options):
    failure = f"\nCommand failed with exit code: {code}." if code else ""
    return tool("Bash", {"command": command}, output + failure, isError=bool(code), **options)


class Wire:
    def __init__(self, key=KEY, agent="main", alias="host/nick", model="big", **state):
        self.key = key
        self.agent = agent
        self.alias = alias
        self.model = model
        self.state = {"id": key, "cwd": "/srv/shop", "title": "first prompt", "titleKind": "replaceable"} | state
        self.now = START
        self.turn_id = -1
        self.lines = [{"type": "metadata", "protocol_version": "1.5", "created_at": START}]
        self.add("profile.bind", modelAlias=alias, systemPrompt="Be terse.", environmentDisclosure={"cwd": "/srv/shop"})

    def add(self, type, **fields):
        self.now += 1000
        self.lines.append({"type": type, "agentId": self.agent, **fields, "time": self.now})
        return self

    def loop(self, type, **event):
        return self.add(LOOP, event={"type": type, **event})

    def message(self, words, **origin):
        return self.add("context.append_message", message={"role": "user", "content": text(words), "origin": origin})

    def user(self, words, prompt_id="", **origin):
        origin = origin or {"kind": "user"}
        self.turn_id += 1
        prompt_id = prompt_id or f"{self.agent}-{self.now}"
        self.add("turn.prompt", input=text(words), origin=origin, turnId=self.turn_id, promptId=prompt_id)
        return self.message(words, **origin)

    def request(self):
        return self.loop("step.begin").add("usage.record", model=self.alias, usage=USAGE, usageScope="turn")

    def say(self, words):
        return self.loop("content.part", part={"type": "text", "text": words})

    def ask(self, key):
        return self.add(
            "interaction.request", id=f"a-{key}", kind="approval", toolCallId=key, request={"action": "Run"}
        )

    def end_step(self):
        return self.loop(
            "step.end", uuid=f"{self.agent}-s{self.now}", usage=USAGE, model=self.model, llmFirstTokenLatencyMs=200
        )

    def step(self, *calls, say=""):
        """Add a model call with its tools, whose results come in reverse order."""
        self.request()
        if say:
            self.say(say)
        calls = {f"call-{self.now}-{number}": call for number, call in enumerate(calls)}
        for key, (call, _, decision) in calls.items():
            if decision:
                self.ask(key).add("interaction.resolved", id=f"a-{key}", response={"decision": decision})
                self.add("permission.record_approval_result", toolCallId=key, result={"decision": decision})
            self.loop("tool.call", toolCallId=key, **call)
        for key, (_, result, _) in reversed(calls.items()):
            self.loop("tool.result", toolCallId=key, result=result)
        return self.end_step()

    def end(self, reason="completed", **fields):
        return self.add("turn.ended", turnId=self.turn_id, reason=reason, **fields)

    def exchange(self, prompt, *calls, **origin):
        self.user(prompt, **origin)
        if calls:
            self.step(*calls)
        return self.step(say="Done.").end()

    def delegate(self, *agent_ids, name="Agent"):
        """Add a turn in which one call starts these subagents."""
        self.user("delegate").request().loop("tool.call", toolCallId="c", name=name, args={"description": "Look"})
        for agent_id in agent_ids:
            self.add("subagent.spawned", subagentId=agent_id, parentToolCallId="c", description=f"Task of {agent_id}")
            self.add("subagent.completed", subagentId=agent_id, usage=USAGE)
        return self.loop("tool.result", toolCallId="c", result={"output": "Seen."}).end_step().end()

    def undo(self, turns, first_id):
        self.add("agent.switched", reason="undo", turns=turns).add("context.undo", count=turns)
        return self.add("context.undone", turns=turns, fromTurnId=first_id)

    def fork(self, key=FORK):
        fork = Wire(key, self.agent, forkedFrom=self.key)
        fork.lines, fork.now, fork.turn_id = list(self.lines), self.now + 500, self.turn_id
        return fork.add("forked")

    def folder(self, home=".kimi-code"):
        return f"{home}/sessions/wd_shop_ab/{self.key}"

    def save(self, app, home=".kimi-code"):
        if self.agent == "main" and self.state:
            app.write(f"{self.folder(home)}/state.json", json.dumps(self.state))
        return app.write(f"{self.folder(home)}/agents/{self.agent}/wire.jsonl", self.lines)


def subagent(agent="agent-0", key=KEY):
    task = "<git-context>\nBranch: topic\n</git-context>\n\nlook around"
    return Wire(key, agent).exchange(task, bash("ls"), kind="system_trigger", name="subagent")


def everything():
    arguments = {"path": "cart.py", "old_string": "a", "new_string": "b"}
    edit = tool("Edit", arguments, "Replaced.", decision="approved", display={"path": "/srv/shop/cart.py"})
    log = Wire().user("fix the cart").step(bash("pytest", "1 failed in 0.1s", 1), tool("TodoList", {}))
    log.add("tools.update_store", key="todo", value=[{"title": "Fix it", "status": "done"}])
    log.step(edit).step(say="Fixed.").end().add("full_compaction.begin")
    log.add("usage.record", model=log.alias, usage=USAGE, usageScope="session")
    log.add("context.apply_compaction", summary="So far.", tokensBefore=9).add("full_compaction.complete")
    return log.exchange("a wrong idea").undo(1, 1).exchange("thanks")

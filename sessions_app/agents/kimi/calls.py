"""Record tool calls with their results, and the commands that go on in the background."""

from typing import Any

from sessions_app.agents.kimi import tools
from sessions_app.agents.kimi.approvals import Approvals
from sessions_app.agents.processes import Processes, ProcessUpdate
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, dig, parse_arguments, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import CallStatus, Json, Kind, ToolKind


class Calls:
    def __init__(self, out: Recorder, agent_id: str) -> None:
        self.out = out
        self.agent_id = agent_id
        self.approvals = Approvals(out)
        self.processes = Processes(out)

    def record_call(self, key: Any, name: Any, arguments: Any, display: Any = None) -> None:
        """Record a call from the time at which its approval was asked for, and then that approval."""
        out = self.out
        key = as_text(key)
        arguments = parse_arguments(arguments)
        with out.at_time(self.approvals.asked_at(key) or out.time):
            out.call(key, name, arguments, tools.describe(as_text(name), arguments, display))
        self.approvals.record(key)

    def record_result(self, key: Any, result: Json, *, has_status: bool = True) -> None:
        """Record a result. Without `has_status`, the lack of an error does not prove that a command succeeded."""
        out = self.out
        key = as_text(key)
        self.approvals.record(key)
        call = out.find_call(key)
        output = text_of(result.get("output"))
        is_error = result.get("isError") is True
        task_id = ""
        exit_code = None
        if call and call.kind == ToolKind.SHELL:
            task_id = "" if is_error else tools.started_task_id(output)
            if is_error or not has_status:
                exit_code = tools.failed_exit_code(output)
            elif not task_id:
                exit_code = 0
        call = out.result(
            key,
            output if call and call.kind == ToolKind.READ else self.load_full_output(output),
            error=is_error,
            exit_code=exit_code,
            images=self.save_images(result.get("output")),
            running=bool(task_id),
            ran_ms=result.get("durationMs"),
        )
        if task_id:
            self.processes.start(task_id, key)
        elif call and call.name == "TaskOutput" and call.status == CallStatus.OK:
            self.processes.report([ProcessUpdate(call.subject, output, running=True)])

    def read_task_end(self, record: Json) -> None:
        """Pass the end of a background command on to its call. Its output comes in other lines."""
        task = as_object(record.get("info"))
        status = as_text(task.get("status"))
        self.out.event(Kind.NOTE, status, as_text(task.get("taskId")))
        exit_code = as_int(task.get("exitCode"))
        self.processes.report([ProcessUpdate(as_text(task.get("taskId")), "", exit_code, killed=status != "completed")])

    def load_full_output(self, output: str) -> str:
        """Return the content of the file that holds a very long output, or the output itself if there is none."""
        name = tools.full_output_name(output)
        content = self.out.side_file(name) if name else None
        return content.decode("utf-8", "replace") if content else output

    def save_images(self, content: Any) -> list[str]:
        """Have the store keep the pictures among a message's parts, and return their names."""
        names = []
        for part in as_objects(content):
            url = as_text(dig(part, "imageUrl", "url"))
            if url.startswith("data:"):
                names.append(self.out.inline_image(url))
            elif (name := self.image_file(url)) and self.out.side_file(name) is not None:
                names.append(name)
        return names

    def image_file(self, url: str) -> str:
        if url.startswith("kimi-file://"):
            return f"media/{url.removeprefix('kimi-file://').partition('?')[0]}"
        return f"agents/{self.agent_id}/blobs/{url.partition(';')[2]}" if url.startswith("blobref:") else ""

"""Run dshviz and agentsview as separate processes, each with a scratch home and data folder."""

import http.client
import itertools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import orjson

AGENTSVIEW_PACKAGE = "agentsview==0.46.1"


@dataclass
class CommandCost:
    seconds: float
    peak_mb: float  # the peak memory of its largest process


class Server:
    def __init__(self, port: int, token: str = "") -> None:
        self.port = port
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.pid = 0  # set when its process has started

    def with_token(self, token: str) -> "Server":
        """Return the same server as a member of a hub uses it."""
        return Server(self.port, token)

    def get(self, path: str, **params: object) -> bytes:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request("GET", f"{path}?{urlencode(params)}" if params else path, headers=self.headers)
            response = connection.getresponse()
            body = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}")
        return body

    def json(self, path: str, **params: object) -> Any:
        return orjson.loads(self.get(path, **params))

    def time_request(self, path: str, **params: object) -> float:
        """Return the milliseconds that a GET request takes."""
        started_at = time.perf_counter()
        self.get(path, **params)
        return (time.perf_counter() - started_at) * 1000


class McpClient:
    """Speaks JSON-RPC to a server's process. The SDK's client does not tell the process's id."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin
        assert process.stdout
        self.pid = process.pid
        self._input, self._output = process.stdin, process.stdout
        self._ids = itertools.count(1)
        about = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        self._request("initialize", about)
        self._send(method="notifications/initialized")

    def call(self, tool: str, arguments: dict[str, str]) -> Any:
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise RuntimeError(f"{tool} failed: {result['content']}")
        return orjson.loads(result["content"][0]["text"])

    def _request(self, method: str, params: object) -> Any:
        self._send(id=next(self._ids), method=method, params=params)
        return orjson.loads(self._output.readline())["result"]

    def _send(self, **message: object) -> None:
        self._input.write(orjson.dumps({"jsonrpc": "2.0", **message}) + b"\n")
        self._input.flush()


class Program:
    command: list[str]
    import_arguments: list[str]
    serve_arguments: list[str]
    ready_path: str  # this answers once the server has started

    def __init__(self, home: Path, data: Path) -> None:
        self.home = home
        self.data = data
        self.environment = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(home)}

    def reset(self) -> None:
        shutil.rmtree(self.data, ignore_errors=True)
        self.data.mkdir(parents=True)

    def run(self, *arguments: str, exit_codes: Collection[int] = (0,)) -> CommandCost:
        with tempfile.TemporaryFile() as errors:
            started_at = time.perf_counter()
            process = subprocess.Popen(
                [*self.command, *arguments], env=self.environment, stdout=subprocess.DEVNULL, stderr=errors
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started_at
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in exit_codes:
                errors.seek(0)
                raise RuntimeError(f"{arguments[0]} failed: {errors.read()[-500:]!r}")
        return CommandCost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))

    def output(self, *arguments: str) -> str:
        done = subprocess.run([*self.command, *arguments], env=self.environment, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise RuntimeError(f"{arguments[0]} failed: {done.stderr[-500:]}")
        return done.stdout

    def first_import(self) -> CommandCost:
        self.reset()
        return self.run(*self.import_arguments)

    def store_size(self) -> int:
        return sum(file.stat().st_size for file in self.data.rglob("*") if file.is_file())

    @contextmanager
    def serve(self, token: str = "") -> Iterator[Server]:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            server = Server(probe.getsockname()[1], token)
        command = [*self.command, *self.serve_arguments, "--port", str(server.port)]
        with subprocess.Popen(
            command, env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            server.pid = process.pid
            try:
                while process.poll() is None:
                    with suppress(OSError):
                        server.get(self.ready_path)
                        break
                    time.sleep(0.05)
                yield server
            finally:
                process.terminate()


class Dshviz(Program):
    command = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
    import_arguments = ["ingest"]
    serve_arguments = ["serve", "--no-browser", "--no-watch"]
    ready_path = "/pulse"

    def __init__(self, home: Path, data: Path) -> None:
        super().__init__(home, data)
        self.environment["DSHVIZ_DATA_DIR"] = str(data)

    @contextmanager
    def mcp(self) -> Iterator[McpClient]:
        command = [*self.command, "mcp"]
        with subprocess.Popen(command, env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            yield McpClient(process)


class Agentsview(Program):
    import_arguments = ["sync"]
    serve_arguments = ["serve", "--no-browser", "--no-sync", "--host", "127.0.0.1"]
    ready_path = "/api/v1/stats"

    def __init__(self, home: Path, data: Path, installed: Path) -> None:
        super().__init__(home, data)
        self.command = [str(installed)]
        settings = {"NO_DAEMON": "1", "TELEMETRY_ENABLED": "0", "DISABLE_UPDATE_CHECK": "1", "DATA_DIR": str(data)}
        self.environment |= {f"AGENTSVIEW_{name}": value for name, value in settings.items()}

    def reset(self) -> None:
        super().reset()
        # By default agentsview drops the output of some tools. It must keep all output, as dshviz does.
        (self.data / "config.toml").write_text("result_content_blocked_categories = []\n", "utf-8")


def install_agentsview(folder: Path) -> Path:
    program = folder / "peer/bin/agentsview"
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "peer"], check=True)
        subprocess.run([folder / "peer/bin/pip", "install", "--quiet", AGENTSVIEW_PACKAGE], check=True)
    return program

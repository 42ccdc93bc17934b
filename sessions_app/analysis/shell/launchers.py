"""Programs that only start another: `sudo`, `uv run`, `npx`, `python -m`, `bash -c` and the like."""

import re
from functools import lru_cache
from typing import NamedTuple


class Launcher(NamedTuple):
    valued: str = ""  # its options that take a value
    operands: int = 0  # words of its own between the options and the command


_UV = Launcher(
    "--with --with-requirements --python -p --project --directory --extra --group --package --from --env-file"
    " --cache-dir --index --index-url --default-index"
)
_DOCKER = Launcher("-e --env -w --workdir -u --user -v --volume -p --name --network --platform --env-file", 1)
_PLAIN = (
    "time, nohup, exec, bunx, winpty, xvfb-run, stdbuf, call, cross-env, poetry run, pdm run, pipenv run, pipx run, "
    "hatch run, rye run, pixi run, pnpm exec, pnpm dlx, npm exec, yarn dlx, yarn exec, bun x, bundle exec, "
    "corepack, xcrun, caffeinate, unbuffer, rtk, rtk proxy, fvm, asdf exec, volta run, devbox run, "
    "composer exec, dotnet tool run, go tool, sail, ddev exec, lando"
)
LAUNCHERS = {
    **dict.fromkeys(_PLAIN.split(", "), Launcher()),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _UV),
    **dict.fromkeys(("docker exec", "docker run", "docker compose exec", "docker compose run"), _DOCKER),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), Launcher("-n --name -p --prefix --cwd")),
    **dict.fromkeys(("docker-compose exec", "docker-compose run", "podman exec", "podman run"), _DOCKER),
    **dict.fromkeys(("rustup run", "direnv exec", "flock"), Launcher(operands=1)),
    "gtimeout": Launcher("-k -s", 1),
    "sudo": Launcher("-u -g"),
    "env": Launcher("-u -C"),
    "nice": Launcher("-n"),
    "timeout": Launcher("-k -s", 1),
    "xargs": Launcher("-n -I -P -L -d"),
    "npx": Launcher("-p --package"),
    "coverage run": Launcher("--source --rcfile"),
}
# These take options and operands of their own, up to a word that marks the start of the command.
COMMAND_MARKS = {
    **dict.fromkeys(("mise exec", "mise x", "op run", "doppler run", "dotenvx run", "infisical run"), ("--",)),
    **dict.fromkeys(("dotenv", "fnm exec"), ("--",)),
    **dict.fromkeys(("nix develop", "nix shell"), ("-c", "--command")),
}
FIRST_WORDS = {"node", "python", *(launcher.partition(" ")[0] for launcher in (*LAUNCHERS, *COMMAND_MARKS))}
SHELLS = {"sh", "bash", "zsh", "dash"}
WINDOWS_SHELLS = {"powershell", "pwsh", "cmd"}
MAX_LAUNCHERS = 10
ASSIGNMENT = re.compile(r"\w+=")


@lru_cache(maxsize=512)
def bare_name(program: str) -> str:
    """Return a program's name without its folder and `.exe`: `.venv/Scripts/python3.12.exe` is `python`."""
    name = re.sub(r"\.(?:exe|cmd|bat|phar)$|@[\w.]+$", "", re.split(r"[\\/]", program)[-1], flags=re.I)
    return "python" if re.fullmatch(r"python[\d.]*|py|pypy3?", name) else name


def without_launchers(words: list[str]) -> list[str]:
    """Return the command without its launchers and the program's folder: `sudo uv run pytest -q` is `pytest -q`."""
    if not words:
        return words
    for _ in range(MAX_LAUNCHERS):
        words = [bare_name(words[0]), *words[1:]]
        if words[0].partition(" ")[0] not in FIRST_WORDS and not words[0].startswith("$"):
            break
        length = next((length for length in (3, 2, 1) if " ".join(words[:length]) in LAUNCHERS), 0)
        if length:
            launcher = LAUNCHERS[" ".join(words[:length])]
            rest = after_options(words[length:], launcher.valued)[launcher.operands :]
        elif marks := COMMAND_MARKS.get(" ".join(words[:2])) or COMMAND_MARKS.get(words[0]):
            rest = next((words[at + 1 :] for at, word in enumerate(words) if word in marks), [])
        elif words[0] == "uv" and after_options(words[1:], _UV.valued)[:1] == ["run"]:
            rest = ["uv", *after_options(words[1:], _UV.valued)]
        elif words[0] == "node":
            rest = _node_modules_command(after_options(words[1:], ""))
        elif words[0] == "python" or (words[0].startswith("$") and words[1:2] == ["-m"]):
            rest = after_options(words[1:], "-X -W")
            rest = rest if "-m" in words[: len(words) - len(rest)] else []
        else:
            rest = []
        if not rest:
            break
        words = rest
    return words


def _node_modules_command(words: list[str]) -> list[str]:
    """Turn `node_modules/vite/bin/vite.js build` into `vite build`. Return [] for any other command."""
    if not words or "node_modules" not in words[0]:
        return []
    return [re.sub(r"\.[cm]?js$", "", bare_name(words[0])), *words[1:]]


def after_options(words: list[str], valued: str) -> list[str]:
    """Return the words after the leading options and `NAME=value` words. `valued` lists options that take a value."""
    at = 0
    while at < len(words) and (words[at].startswith(("-", "+")) or ASSIGNMENT.match(words[at])):
        at += 2 if words[at] in valued.split() else 1
    return words[at:]


def inner_script(words: list[str]) -> str:
    """Return the script that `bash -c`, `powershell -Command` or `cmd /c` is given, or "" for any other command."""
    for at, word in enumerate(words[:-1]):
        if words[0] in SHELLS and re.fullmatch(r"-[a-z]*c", word):
            return words[at + 1]
        if words[0].lower() in WINDOWS_SHELLS and word.lower() in ("-command", "-c", "/c"):
            return " ".join(words[at + 1 :])
    return ""

"""Programs that take options before their verb, such as `git -C shop reset`."""

from sessions_app.analysis.shell.launchers import after_options

_COMPOSE = "-f --file -p --project-name --profile --env-file --project-directory"
_CLUSTER = "-n --namespace --context --kube-context --kubeconfig --cluster --user -s --server --as"
# Each program, with those of its options that take a value.
VALUED_OPTIONS = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "kubectl": _CLUSTER,
    "oc": _CLUSTER,
    "helm": _CLUSTER,
    "docker": f"-H --host -c --context --config {_COMPOSE}",
    "podman": _COMPOSE,
    "docker-compose": _COMPOSE,
    "aws": "--profile --region --endpoint-url --output",
    "gcloud": "--project --account --configuration",
    "terraform": "",
    "tofu": "",
    "pulumi": "-C --cwd -s --stack",
}


def verb_first(words: tuple[str, ...]) -> list[str]:
    """The words without the options that come before the verb."""
    if not words or words[0] not in VALUED_OPTIONS:
        return list(words)
    valued = VALUED_OPTIONS[words[0]]
    rest = after_options(list(words[1:]), valued)
    if rest[:1] == ["compose"]:
        rest = ["compose", *after_options(rest[1:], valued)]
    return [words[0], *rest]

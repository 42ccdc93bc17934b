"""One spelling for each command on Windows, where letter case does not matter and aliases are common."""

import re

VERBS = (
    "Add|Clear|Compare|Compress|ConvertFrom|ConvertTo|Copy|Expand|Export|ForEach|Format|Get|Import|Install|Invoke|Join"
    "|Measure|Move|New|Out|Pop|Push|Receive|Remove|Rename|Resolve|Restart|Select|Set|Sort|Split|Start|Stop|Tee|Test"
    "|Wait|Where|Write"
)
# Aliases that are also Unix programs, such as `rm` and `cat`, are understood as they are.
ALIASES = {
    "%": "ForEach-Object",
    "foreach": "ForEach-Object",
    "?": "Where-Object",
    "select": "Select-Object",
    "measure": "Measure-Object",
    "sls": "Select-String",
    "gc": "Get-Content",
    "ac": "Add-Content",
    "gci": "Get-ChildItem",
    "gi": "Get-Item",
    "gcm": "Get-Command",
    "ni": "New-Item",
    "ri": "Remove-Item",
    "mi": "Move-Item",
    "cpi": "Copy-Item",
    "sl": "Set-Location",
    "chdir": "cd",
    "md": "mkdir",
    "ft": "Format-Table",
    "fl": "Format-List",
    "iex": "Invoke-Expression",
    "icm": "Invoke-Command",
    "irm": "Invoke-RestMethod",
    "iwr": "Invoke-WebRequest",
    "saps": "Start-Process",
}
_INNER_CAPITALS = "ForEach-Object Get-ChildItem Invoke-RestMethod Invoke-WebRequest Invoke-ScriptAnalyzer"
SPELLINGS = ALIASES | {name.lower(): name for name in _INNER_CAPITALS.split()}
CMDLET = re.compile(rf"(?:{VERBS})-[a-z]+", re.I)
PROGRAM = re.compile(r"(?:.*/)?[\w-]+\.(?:exe|cmd|bat)|\w+", re.I)


def usual_spelling(name: str) -> str:
    """Return one spelling of a command's name: `gci` is `Get-ChildItem`, and `NPM.cmd` is `npm.cmd`."""
    if name.lower() in SPELLINGS:
        return SPELLINGS[name.lower()]
    if CMDLET.fullmatch(name):
        return name.title() if name.islower() or name.isupper() else name[0].upper() + name[1:]
    return name.lower() if PROGRAM.fullmatch(name) else name

"""Examples with their right answers, written as plain text."""


def table(text):
    """Lines under a `= label` line have that label, and ⏎ is a line break."""
    rows, label = [], ""
    for line in filter(None, text.split("\n")):
        if line.startswith("="):
            label = line[1:].strip()
        else:
            rows.append((line.replace("⏎", "\n"), label))
    return rows

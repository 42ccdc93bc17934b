"""One made-up story in each file. Its `logs` function gives its sessions, at times before `now`."""

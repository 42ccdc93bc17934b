"""From a log to batches that are ready to write. It runs in worker processes, without Django."""

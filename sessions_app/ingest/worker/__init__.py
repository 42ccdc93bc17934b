"""Turn a log into batches that are ready to write. This code runs in worker processes, without Django."""

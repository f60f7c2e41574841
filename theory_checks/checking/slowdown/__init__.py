"""The gate of `compare --max-slowdown`: what is timed, how, and what the times prove."""

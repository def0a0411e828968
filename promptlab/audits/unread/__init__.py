"""OTLP data that was accepted, and of which nothing could be read."""

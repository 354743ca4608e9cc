"""Tools for people who write policies: tests, lint, suggestions, previews, imports and the lock."""

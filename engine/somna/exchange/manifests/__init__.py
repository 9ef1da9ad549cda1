"""Starter facts from a project's manifests, such as package.json."""

"""Paths of a client that gives each project a folder under one `top`, as in `projects/NAME`."""

from collections.abc import Container


def folder_of(path: str, top: str) -> str:
    """Empty for a path that lies elsewhere."""
    parts = path.split("/", 2)
    return "/".join(parts[:2]) if parts[0] == top else ""


def is_memory(path: str, top: str, shared: Container[str]) -> bool:
    """Whether it is in a project's `memory`, or among the `shared` files and folders of all."""
    parts = path.split("/", 3)
    return parts[0] in shared or (parts[0] == top and parts[2:3] == ["memory"])

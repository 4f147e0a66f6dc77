"""Opening the store that a folder's path or a Hub address names."""

from pathlib import Path

from sycobench.errors import InputError
from sycobench.leaderboard.folder_store import FolderStore
from sycobench.leaderboard.store import DEFAULT_STORE, Store

_HUB = "hf://datasets/"


def open_store(location: str) -> Store:
    """A store to read. It is never created."""
    store = _store_at(location)
    if not store.exists():
        private = " A private repository needs HF_TOKEN." if location.startswith(_HUB) else ""
        raise InputError(
            f"There is no store at {location}. Check the name, or leave out --store if nothing was "
            f"submitted.{private}"
        )
    return store


def store_for_server(location: str, read_only: bool) -> Store | None:
    """A server keeps others out of its folder. One that takes submissions also creates its store."""
    if read_only and location == DEFAULT_STORE and not Path(location).exists():
        return None
    store = open_store(location) if read_only else _store_at(location)
    store.claim(writing=not read_only)
    return store


def _store_at(location: str) -> Store:
    if location.startswith(_HUB):
        from sycobench.leaderboard.hub_store import HubStore

        return HubStore(location.removeprefix(_HUB).strip("/"))
    if "://" in location:
        raise InputError(f"A store is a folder or {_HUB}OWNER/NAME. Give one of those.")
    return FolderStore(Path(location))

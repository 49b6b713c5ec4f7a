"""A neighbourhood's tool library."""

from .desk import Desk
from .store import open_store

__all__ = ["Desk", "open_store"]

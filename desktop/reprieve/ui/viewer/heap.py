"""Keeps a long transcript from pausing the program, and from weighing on it afterwards."""

import gc

from reprieve import api


def exempt_from_collection() -> None:
    """A full collection stops every thread, for 250 ms with a 200 MB transcript.

    Entries hold no cycles, so they are freed all the same when their last user lets go.
    """
    gc.freeze()


def give_back() -> None:
    gc.unfreeze()
    api.give_back_memory()

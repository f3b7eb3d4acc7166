"""Shows a transcript of any length.

A `Loader` reads it on a `Worker` thread and makes a `Sheet` of small rows. The `Page` lays out only
the rows in sight, each as a `RowBlock`, so its work never depends on the transcript's length.
"""

from reprieve.ui.viewer.viewer import Viewer

__all__ = ["Viewer"]

"""Dialogs. None blocks: each does its work through the controller.

Their annotations are left unevaluated where a name in `api` would load a large library, which
would then stay in the tray's memory although the dialog was never opened.
"""

"""Keeps tests away from the caller's sessions, archive, keyring and desktop."""

import contextlib
import os
import sys

from reprieve.system import autostart, policy

UNSET = (
    "AWS_",
    "CLAUDE_CODE_PROJECT_DIR_NAME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "DBUS_",
    "DESKTOP_SESSION",
    "DISPLAY",
    "GEMINI_CLI_HOME",
    "GNOME_KEYRING_",
    "HOMEDRIVE",
    "HOMEPATH",
    "KDE_",
    "ONEDRIVE",  # Windows gives every name in capitals.
    "OPENCODE_",
    "PI_CODING_AGENT_",
    "QT_QPA_",
    "QT_SCALE_FACTOR",
    "QT_STYLE_OVERRIDE",
    "QWEN_",
    "SESSION_MANAGER",
    "SSH_AUTH_SOCK",
    "TERMINAL",
    "WAYLAND_",
    "XAUTHORITY",
    "XDG_",
    "ZDOTDIR",
)


def isolate(patch, root):
    """Point the environment at new folders under `root`, and return the home folder."""
    folders = {
        "HOME": root / "home",
        "USERPROFILE": root / "home",
        "REPRIEVE_HOME": root / "reprieve",
        "APPDATA": root / "roaming",
        "LOCALAPPDATA": root / "local",
        "XDG_RUNTIME_DIR": root / "run",
    }
    for name in [name for name in os.environ if name.startswith(UNSET)]:
        patch.delenv(name)
    for name, folder in folders.items():
        folder.mkdir(mode=0o700, exist_ok=True)
        patch.setenv(name, str(folder))
    # With no address at all, D-Bus clients go looking for the caller's bus.
    patch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={root / 'no-bus'}")
    patch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={root / 'no-bus'}")
    patch.setenv("QT_QPA_PLATFORM", "offscreen")
    if sys.platform != "linux":  # There the keyring does not go with the home.
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return folders["HOME"]


@contextlib.contextmanager
def scratch_registry(patch):
    """On Windows, start at login is then written where the system does not look."""
    if sys.platform != "win32":
        yield
        return
    patch.setattr(autostart, "KEY", key := rf"Software\reprieve-test-{os.getpid()}")
    patch.setattr(policy, "REGISTRY", rf"{key}\Policies")
    try:
        yield
    finally:
        with contextlib.suppress(FileNotFoundError):
            _delete_key(key)


def _delete_key(name):
    import winreg

    with winreg.OpenKey(winreg.HKEY_CURRENT_USER, name) as key:
        children, _values, _changed = winreg.QueryInfoKey(key)
        for _ in range(children):
            _delete_key(rf"{name}\{winreg.EnumKey(key, 0)}")
    winreg.DeleteKey(winreg.HKEY_CURRENT_USER, name)

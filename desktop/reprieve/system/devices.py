"""Whether two paths lie on one disk, which takes both with it when it fails."""

import contextlib
import os
import re
import sys
from pathlib import Path


def share_a_disk(first: Path, second: Path) -> bool:
    """A path that is not there yet counts as the nearest folder above it that is."""
    first, second = _existing(first), _existing(second)
    return first.stat().st_dev == second.stat().st_dev or bool(_disks(first) & _disks(second))


def _existing(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    return next((place for place in (real, *real.parents) if os.path.exists(place)), real)


if sys.platform == "win32":
    import _winapi
    import ctypes
    from ctypes import wintypes

    _GET_DEVICE_NUMBER, _SHARED = 0x2D1080, 3

    def _disks(path: Path) -> set[str]:
        """The disk that holds a drive letter. A share or a service's drive has none."""
        with contextlib.suppress(OSError):
            name = rf"\\.\{path.drive}"
            volume = _winapi.CreateFile(name, 0, _SHARED, 0, _winapi.OPEN_EXISTING, 0, 0)
            answer, length = (wintypes.DWORD * 3)(), wintypes.DWORD()
            into = answer, ctypes.sizeof(answer), ctypes.byref(length)
            is_answered = ctypes.windll.kernel32.DeviceIoControl(
                wintypes.HANDLE(volume), _GET_DEVICE_NUMBER, None, 0, *into, None
            )
            _winapi.CloseHandle(volume)
            kind, number, _partition = answer
            return {f"{kind} {number}"} if is_answered else set()
        return set()

elif sys.platform == "darwin":
    import subprocess

    def _disks(path: Path) -> set[str]:
        """The volumes of one disk or container are named disk3s1, disk3s5 and so on."""
        said = subprocess.run(["/bin/df", "-P", path], capture_output=True).stdout
        return set(re.findall(r"(?m)^/dev/(disk\d+)", os.fsdecode(said)))

else:
    MOUNTS, BLOCK_DEVICES = Path("/proc/self/mounts"), Path("/sys/class/block")

    def _disks(path: Path) -> set[str]:
        """By the mount's source, since each subvolume of btrfs has a device number of its own."""
        sources: dict[Path, str] = {}
        with contextlib.suppress(OSError):
            for line in os.fsdecode(MOUNTS.read_bytes()).splitlines():
                source, place, *_ = map(_unescaped, line.split(" "))
                sources[Path(place)] = source
        source = next((sources[place] for place in (path, *path.parents) if place in sources), "")
        return (
            _beneath(Path(os.path.realpath(source)).name) if source.startswith("/dev/") else set()
        )

    def _beneath(name: str) -> set[str]:
        """The whole disks under a partition, or under an encrypted or logical volume."""
        device = BLOCK_DEVICES / name
        if parts := [part.name for part in device.glob("slaves/*")]:
            return set[str]().union(*map(_beneath, parts))
        return {device.resolve().parent.name if (device / "partition").exists() else name}

    def _unescaped(field: str) -> str:
        return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), field)

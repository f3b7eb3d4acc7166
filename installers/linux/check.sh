#!/usr/bin/env bash
# Installs, uses, upgrades and removes a .deb in a minimal Debian root.
#
#   sudo installers/linux/check.sh DEB [SUITE]
#
# Needs debootstrap, xvfb, xauth, git and python3.
# shellcheck disable=SC2016  # Quoted commands are for the shell in the root.
set -euo pipefail

deb=$(realpath "$1")
cd "$(dirname "$0")/../.."

# The mounts and every process end with the namespaces, before the root is deleted.
if [[ $$ != 1 ]]; then
    scratch=$(mktemp -d)
    trap 'rm -rf --one-file-system "$scratch"' EXIT
    chmod 755 "$scratch"
    unshare --mount --pid --fork --kill-child --mount-proc \
        installers/linux/check.sh "$deb" "${2:-bookworm}" "$scratch"
    exit
fi

root=$3/root
export TMPDIR=$3/shared DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8

fail() {
    echo "The check failed. $*" >&2
    exit 1
}
inside() { chroot "$root" "$@"; }
apt_get() { inside apt-get -qq -o Dpkg::Use-Pty=0 --no-install-recommends "$@" >/dev/null; }
as() { inside setpriv --reuid="$1" --regid="$1" --init-groups --reset-env sh -ec "cd; $2"; }
jobs_of() {
    as "$1" '(cat .config/autostart/* .claude/settings.json .claude.json; crontab -l) 2>/dev/null || true' |
        grep -oE -- '--background|run nightly|run hooks|run reminder|--for' | sort -u | wc -l
}
files_of() { as "$1" "find $2 -type f -exec sha256sum {} + | sort"; }

echo "Making the root"
mkdir -m 1777 "$TMPDIR"
debootstrap --variant=minbase "$2" "$root" >/dev/null
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/dev/shm"
mount --bind --mkdir "$TMPDIR" "$root$TMPDIR"
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
cp "$deb" "$root/reprieve.deb"

echo "Installing"
apt_get install /reprieve.deb
# Before anything else is installed, which might bring a library that Depends forgot.
# The plugins left out here are the optional ones of deb.py.
links=$(inside env LD_LIBRARY_PATH=/opt/reprieve/_internal \
    find /opt/reprieve -type f -name '*.so*' \
    ! -name libqgtk3.so ! -name libcupsprintersupport.so -exec ldd {} +)
if grep 'not found' <<<"$links"; then fail "Libraries are missing."; fi
apt_get install git cron desktop-file-utils
inside desktop-file-validate /usr/share/applications/reprieve.desktop
xvfb-run -a python3 -m installers.smoke --display "$(command -v chroot)" "$root" \
    sh -c 'cd; exec reprieve "$@"' sh

echo "Setting up users"
for user in keen timed idle other; do inside useradd --create-home "$user"; done
as keen 'mkdir .claude; echo "{\"model\": \"opus\"}" >.claude/settings.json; echo A note >notes.md
    echo "0 0 * * * true" | crontab -
    reprieve memory add notes.md --yes
    for job in autostart nightly hooks recall reminder; do reprieve setup $job; done
    reprieve doctor --skip keyring --skip notice'
# No systemd runs in here, so these stand in for what Reprieve would have written.
as timed 'mkdir -p .config/systemd/user; cd .config/systemd/user; touch reprieve-nightly.timer
    echo ExecStart=/opt/reprieve/reprieve run nightly >reprieve-nightly.service'
as other 'mkdir -p .config/autostart
    echo "Exec=elsewhere/reprieve --background" >.config/autostart/reprieve.desktop'
untouched=$(files_of idle . && files_of other .)
as keen 'QT_QPA_PLATFORM=offscreen exec reprieve --background' &
tray=$!
sleep 5

echo "Upgrading"
apt_get install --reinstall /reprieve.deb
[[ $(jobs_of keen) == 5 ]] || fail "An upgrade took jobs away."
kill -0 "$tray" || fail "An upgrade ended the tray."
archive=$(files_of keen .local/share/reprieve/archive)
[[ $archive ]] || fail "Nothing was archived."

echo "Removing"
apt_get purge reprieve
timeout 30 tail --pid="$tray" -f /dev/null || fail "The tray still runs."
[[ $(jobs_of keen) == 0 ]] || fail "Jobs are left."
[[ -z $(files_of timed .config/systemd) ]] || fail "The timer is left."
as keen 'grep -q opus .claude/settings.json; crontab -l | grep -q true' || fail "Too much went."
[[ $(files_of keen .local/share/reprieve/archive) == "$archive" ]] || fail "The archive changed."
[[ $(files_of idle . && files_of other .) == "$untouched" ]] || fail "Other homes changed."
[[ ! -e $root/opt/reprieve && ! -L $root/usr/bin/reprieve ]] || fail "Files are left."
echo "All is well."

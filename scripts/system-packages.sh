#!/bin/sh
# Installs what Qt and venv lack on Debian or Ubuntu, and any packages given as arguments.
set -eu
python=${PYTHON:-python3}

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "lcgui needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12" >&2
    exit 1
fi

missing=$("$python" -I "$(dirname "$0")/../lcgui/system.py")
if ! command -v apt-get >/dev/null; then
    [ -z "$missing" ] || echo "Qt needs the libraries that Debian calls: $missing" >&2
    exit 0
fi

"$python" -c 'import ensurepip' 2>/dev/null ||
    missing="$missing $("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
[ -n "$(find /usr/share/fonts -name '*.?tf' 2>/dev/null | head -n 1)" ] ||
    missing="$missing fonts-dejavu-core"
for package in "$@"; do
    dpkg -s "$package" 2>/dev/null | grep -q '^Status: install ok' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing system packages: $missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing

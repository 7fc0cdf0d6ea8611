#!/usr/bin/env bash
# Runs Python for Windows, under Wine on x86-64 Linux. The first argument names an extra of
# pyproject.toml to install, and the rest go to Python. Each extra has a Python of its own.
# Python comes from conda-forge and the libraries are Windows wheels. All is kept in the user's cache.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/wine.sh
extra=$1
shift
python=$wine_place/python-$extra

sh scripts/system-packages.sh wine wine64 binutils fonts-dejavu-core
prepare_wine
if [ ! -f "$python/python.exe" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba, which fetches Python for Windows. Install it first." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$python" --platform win-64 \
        --override-channels --channel conda-forge python=3.11
fi
if [ ! -x "$wine_place/uv/bin/uv" ]; then
    "${PYTHON:-python3}" -m venv "$wine_place/uv"
    "$wine_place/uv/bin/pip" install --quiet uv
fi
# Later versions of Qt need system libraries that Wine 8 lacks.
"$wine_place/uv/bin/uv" pip install --quiet --python "$wine_place/uv" \
    --target "$python/Lib/site-packages" --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --requirements pyproject.toml --extra "$extra" 'PySide6-Essentials==6.8.*'

export PYTHONPATH="Z:$PWD" WINEPATH="Z:$python/Library/bin"
run_in_wine "$python/python.exe" "$@"

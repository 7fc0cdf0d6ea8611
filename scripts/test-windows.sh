#!/usr/bin/env bash
# Runs the tests on the Windows build, under Wine on x86-64 Linux. Arguments go to pytest.
# Python comes from conda-forge and the libraries are Windows wheels. All is kept in the user's cache.
set -euo pipefail
cd "$(dirname "$0")/.."
place=${XDG_CACHE_HOME:-$HOME/.cache}/lcgui-windows
python=$place/python
export WINEPREFIX="$place/wine" WINEDEBUG=-all
# Python's own C runtime goes before Wine's. Nothing needs .NET, a browser or a debugger.
export WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml,winedbg.exe='

sh scripts/system-packages.sh wine wine64 binutils fonts-dejavu-core
mkdir -p "$place"
if [ ! -f "$python/python.exe" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba, which fetches Python for Windows. Install it first." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$python" --platform win-64 \
        --override-channels --channel conda-forge python=3.11
fi
if [ ! -x "$place/uv/bin/uv" ]; then
    "${PYTHON:-python3}" -m venv "$place/uv"
    "$place/uv/bin/pip" install --quiet uv
fi
# Later versions of Qt need system libraries that Wine 8 lacks.
"$place/uv/bin/uv" pip install --quiet --python "$place/uv" --target "$python/Lib/site-packages" \
    --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --requirements pyproject.toml --extra test 'PySide6-Essentials==6.8.*'

if [ ! -f "$place/ready" ]; then
    wine winecfg -v win10
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans*.ttf "$WINEPREFIX/drive_c/windows/Fonts"
    # Libraries written in Rust, such as the reader of Excel files, ask for random bytes by a name
    # that Wine 8 lacks. This library only passes that name on to the older one.
    echo 'EXPORTS ProcessPrng = advapi32.SystemFunction036' > "$place/random.def"
    ld -m i386pep --shared --entry 0 -o "$python/bcryptprimitives.dll" "$place/random.def"
    touch "$place/ready"
fi

export PYTHONPATH="Z:$PWD"
# Under Wine 8, Python starts only if its standard streams are not plain files.
wine "$python/python.exe" -m pytest "$@" </dev/null 2>&1 |
    sed --unbuffered '/wine: .* FS volume label/d'

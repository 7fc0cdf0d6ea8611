#!/usr/bin/env bash
# Installs the wheel, and then the git URL with uv, outside the checkout. Runs the commands and the window.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"
export UV_CACHE_DIR=${UV_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/uv}
export XDG_CONFIG_HOME=$place XDG_STATE_HOME=$place XDG_CACHE_HOME=$place/cache PIP_DISABLE_PIP_VERSION_CHECK=1
unset QT_QPA_PLATFORM WAYLAND_DISPLAY

"${PYTHON:-python3}" -m venv venv
export VIRTUAL_ENV=$place/venv PATH=$place/venv/bin:$PATH
pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
${INSTALL:-pip install --quiet} dist/lcgui-*.whl

lcgui --version
printf 'x,y,class\n0,0,a\n0,1,a\n1,0,a\n5,5,b\n5,6,b\n6,5,b\n' > points.csv
lcgui train points.csv --k 1 --validation 0 --json | grep -E '"accuracy": 1'
lcgui plot points.csv --k 1 -o regions.png
test -s regions.png
python -c "from lcgui.core.base.resources import MANUAL; (MANUAL / 'screenshots/explore.png').stat()"

lesson=$(find venv -path '*/lcgui/resources/lessons/01*')
xvfb-run --auto-servernum --server-args='-screen 0 1280x720x24' timeout 120 bash -ec '
    lcgui "$1" 2> errors.txt &
    window=$(xdotool search --sync --onlyvisible --name "^Nearest neighbour.*lcgui")
    xdotool windowfocus --sync "$window" key Next sleep 1 key ctrl+q
    wait $!
' _ "$lesson" || { cat errors.txt; exit 1; }
if grep Traceback -A 30 errors.txt; then exit 1; fi

# The README's line for someone who has no Python, with this checkout as the address.
${INSTALL:-pip install --quiet} uv
line=$(grep -m 1 '^uvx ' "$checkout/README.md")
UV_NO_PROGRESS=1 bash -c "${line/URL/file://\$1} info points.csv --json" _ "$checkout" |
    grep '"samples": 6'
echo "The wheel and the git URL both install and run."

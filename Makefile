# Each target does its own set-up. On Windows, see the README for the plain commands.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install

.PHONY: run test test-kernels test-generic test-avx2 test-oldest test-windows lint bench bench-avx2 screenshots bundle bundle-windows check-bundle system

run: $(VENV)/.run | system
	$(BIN)/python app.py

test: $(VENV)/.test | system
	$(BIN)/python -m pytest -n auto --maxprocesses 4

# The kernels as other processors get them. `test` covers this one.
test-kernels: $(VENV)/.test
	$(MAKE) -j2 test-generic test-avx2

test-generic: $(VENV)/.test
	NUMBA_CPU_NAME=generic NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest -q tests/core/kernels

test-avx2: $(VENV)/.test
	if ! grep -qsw avx2 /proc/cpuinfo; then \
	    echo "Skipped: this is not Linux on a processor with AVX2."; \
	elif ! grep -qsw avx512f /proc/cpuinfo; then \
	    echo "Skipped: 'make test' already uses AVX2 on this processor."; \
	else NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=+avx2,+fma \
	    $(BIN)/python -m pytest -q tests/core/kernels; fi

test-oldest:
	mkdir -p .venv-oldest
	$(PYTHON) scripts/oldest.py > .venv-oldest/constraints.txt
	PIP_CONSTRAINT=.venv-oldest/constraints.txt $(MAKE) test VENV=.venv-oldest

test-windows:
	PYTHON=$(PYTHON) bash scripts/wine-python.sh test -m pytest $(ONLY)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

bench: $(VENV)/.bench | system
	$(BIN)/python -m benchmarks $(ONLY)

# As on most laptops: lcgui and its peers use nothing wider than AVX2.
bench-avx2: $(VENV)/.bench | system
	$(BIN)/python -m benchmarks --avx2 $(ONLY)

screenshots: $(VENV)/.bench | system
	$(BIN)/python -m scripts.screenshots

# The download, in dist/. Its environment is its own, since it packs whatever can be imported.
bundle:
	PYTHON=$(PYTHON) sh scripts/system-packages.sh binutils
	$(MAKE) .venv-bundle/.bundle VENV=.venv-bundle
	.venv-bundle/bin/python -m PyInstaller --noconfirm scripts/bundle/lcgui.spec

bundle-windows:
	PYTHON=$(PYTHON) bash scripts/wine-python.sh bundle -m PyInstaller --noconfirm \
	    --workpath build/windows scripts/bundle/lcgui.spec

check-bundle: $(VENV)/.test
	PYTHON=$(PYTHON) sh scripts/system-packages.sh unzip xauth xdotool xvfb
	xvfb-run --auto-servernum --server-args='-screen 0 1280x800x24 -ac' \
	    $(BIN)/python scripts/bundle/check.py $(ZIP)

system:
	@PYTHON=$(PYTHON) sh scripts/system-packages.sh

$(BIN)/pip: | system
	$(PYTHON) -m venv $(VENV)

# The kernels compile, on two cores, while the extras install.
$(VENV)/.run: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	for core in 1 2; do $(BIN)/python -m lcgui.core.precompile & done; \
	    $(INSTALL) --editable '.[all]' && echo "Compiling the inner loops, once." && wait
	touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.bench $(VENV)/.bundle: $(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[$*]'
	touch $@

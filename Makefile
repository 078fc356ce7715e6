# Needs only make and Python 3.11 or newer. `make PYTHON=/path/to/python …` picks the interpreter.

# The first that really runs: a name on PATH may be a pyenv shim for a version that is not selected.
ifndef PYTHON
PYTHON := $(shell for least in 12 11; do \
	for python in python3 python3.13 python3.12 python3.14 \
		$$(ls -dr "$$(pyenv root 2>/dev/null)"/versions/3.1[1-4]*/bin/python3 2>/dev/null) python3.11; do \
		"$$python" -c "import sys, ensurepip; assert sys.version_info >= (3, $$least); print(sys.executable)" \
			2>/dev/null && exit; \
	done; done)
endif
VERSION := $(shell "$(PYTHON)" -c "import sys; print('%d.%d' % sys.version_info[:2])" 2>/dev/null)
ifeq ($(VERSION),)
$(error Found no Python 3.11 or newer that can make an environment. Debian and Ubuntu need python3-venv)
endif
VENV := .venv-$(VERSION)
PY := $(VENV)/bin/python

.PHONY: run test test-lowest test-firefox bench lint lint-scripts check-install check-image tools stills pictures constraints version

run: $(VENV)/installed
	$(PY) -m app.commands serve $(ARGS)

test: tools
	$(PY) -m pytest --numprocesses 2 --dist loadfile $(ARGS)

# The main story in the system's Firefox. As root on Debian, it installs that.
test-firefox: $(VENV)/installed-dev
	$(PY) -m tests.browser.firefox
	$(PY) -m pytest tests/browser/check_firefox.py $(ARGS)

# The losses alone, on the lowest versions that they support. Those need PYTHON to be 3.11.
test-lowest:
	"$(PYTHON)" -m venv .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet --requirement constraints-lowest.txt pytest pytest-xdist beartype
	.venv-lowest/bin/python -m pytest --numprocesses 2 tests/losses \
		$(addprefix --ignore tests/losses/,experiments tables test_catalog.py test_own_loss.py) $(ARGS)

bench: tools
	$(PY) -m tests.benchmarks $(ARGS)

lint: $(VENV)/installed-dev
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy

# The one target that needs Node.js.
lint-scripts: node_modules/installed
	npx eslint .
	npx tsc

# The wheel and the last commit, each installed in a fresh environment.
check-install: tools
	$(PY) -m pytest tests/browser/check_install.py $(ARGS)

# As root, with buildah and debootstrap.
check-image: tools
	$(PY) -m pytest tests/browser/check_image.py $(ARGS)

tools: $(VENV)/installed-dev
	$(PY) -m tests.browser.chromium
	$(PY) -m tests.browser.nginx

# After any change to what the main story's scripts draw.
stills: tools
	$(PY) -m tests.browser.stills

pictures: tools
	$(PY) -m tests.browser.pictures

constraints: $(VENV)/installed
	$(PY) -m pip install --quiet uv
	$(PY) -m uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --output-file $(VENV)/pins.txt
	{ echo "# The versions that the tests ran on. To refresh them: make constraints"; \
		sed s/python_full_version/python_version/g $(VENV)/pins.txt; } > constraints.txt

version:
	@echo $(VERSION)

node_modules/installed: package.json
	npm install --silent
	touch $@

$(VENV)/installed: pyproject.toml constraints.txt
	"$(PYTHON)" -m venv $(VENV)
	$(PY) -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(PY) -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

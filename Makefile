PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/.installed
SUDO := $(shell [ "$$(id -u)" = 0 ] || echo sudo)

# Tests on real faces skip where this names no folder.
export CURATOR_TEST_DATA ?= $(abspath $(wildcard ../shared/data))

.PHONY: demo test lint bench install landmark-model chromium

demo: install
	$(BIN)/curator demo

test: install chromium lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install chromium
	$(BIN)/python -m benchmarks

# An editable install is not compiled, and where Python may not write bytecode every command would do it anew.
install: $(INSTALLED) landmark-model
	$(BIN)/python -m compileall -q curator fer_models

$(INSTALLED): pyproject.toml .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

landmark-model: $(INSTALLED)
	sh scripts/fetch-landmark-model.sh .venv

chromium: $(INSTALLED)
	@if [ -n "$$CURATOR_CHROMIUM" ] || command -v chromium >/dev/null; then :; \
	elif grep -qs '^ID=debian' /etc/os-release; then \
		$(SUDO) apt-get update -qq && $(SUDO) env DEBIAN_FRONTEND=noninteractive \
			apt-get install -qq -y --no-install-recommends chromium fonts-dejavu-core >/dev/null; \
	else $(BIN)/playwright install --with-deps chromium; fi

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
LEDGER_TESTS := a_year money rollovers schedule secrets staff_menu till transactions

.PHONY: run run-cash office test lint test-package test-processes test-postgres test-browser test-network \
	test-vm soak bench screens pages install uninstall install-office uninstall-office

run: .venv/.product  ## The demo, whatever printer the settings name
	@KIOSK_PRINTER__DRIVER=dummy $(BIN)/kiosk --config config/kiosk.toml run

run-cash: .venv/.product  ## The demo of a club's lottery that takes coins and notes
	@KIOSK_PRINTER__DRIVER=dummy KIOSK_CASH__DEVICE=dummy KIOSK_DRAWING__TRUST_CLOCK=true \
		KIOSK_DRAWING__BREAK_MINUTES=0 KIOSK_STATE_DIR=build/cash-demo \
		$(BIN)/kiosk --config docs/recipes/club.toml run

office: .venv/.office  ## A demo office, with three simulated terminals that sell
	@KIOSK_DRAWING__TRUST_CLOCK=true KIOSK_STATE_DIR=build/office-demo \
		KIOSK_OFFICE__WEB_LISTEN=127.0.0.1:8080 \
		$(BIN)/kiosk --config docs/recipes/club.toml office serve --demo --simulate 3

test: .venv/.test  ## Needs no hardware, network or root
	$(BIN)/pytest --quiet --numprocesses 4 --dist worksteal

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

test-package: .venv/.test  ## Install from a wheel and from git; needs the package index
	$(BIN)/pytest --quiet -m packaging

test-processes: .venv/.test  ## The tests that start, race and kill many real processes
	$(BIN)/pytest --quiet -m "processes and not soak" --numprocesses 3 --dist worksteal

test-postgres: .venv/.test  ## The ledger's and the office's tests again, on a server that it starts
	$(BIN)/pytest --quiet --postgres --numprocesses 4 --dist worksteal -m 'not (soak or namespaces)' \
		tests/office $(LEDGER_TESTS:%=tests/kiosk/test_%.py)

test-browser: .venv/.test .venv/.browser build/axe  ## The office's pages, in the machine's Chromium
	$(BIN)/pytest --quiet -m browser tests/browser

test-network: .venv/.test  ## Real terminals and an office through a partition; needs root
	$(BIN)/pytest --quiet -m namespaces

test-vm: .venv/.test  ## The installer and the service on a real kernel; DEBIAN=trixie picks a release
	$(BIN)/pytest --verbose -m vm tests/vm

soak: .venv/.test .venv/.bench  ## Every long run
	$(BIN)/pytest --quiet --capture=no -m soak
	$(BIN)/python -m tests.bench long

bench: .venv/.test .venv/.bench
	$(BIN)/python -m tests.bench

screens: .venv/.test  ## Picture every screen in build/screens, and renew the README's
	$(BIN)/python -m tests.gallery build/screens
	cp build/screens/ticket.png docs/screen.png

pages: .venv/.test .venv/.browser  ## Picture every page in build/pages, and renew the README's
	$(BIN)/python -m tests.browser.gallery build/pages
	cp build/pages/desktop-overview.png docs/overview.png

install:
	systemd/install.sh

uninstall:
	systemd/uninstall.sh

install-office uninstall-office:
	systemd/office/$(@:-office=).sh

build/axe:
	npm install --silent --no-save --ignore-scripts --prefix $@ axe-core@4.14.2

.venv/.product: pyproject.toml constraints.txt
	@echo "Setting up .venv ..." >&2
	@$(PYTHON) -m venv .venv
	@$(PIP) --editable . >&2
	@touch $@

.venv/.test .venv/.lint .venv/.office .venv/.bench .venv/.browser: .venv/.%: .venv/.product
	@$(PIP) --editable ".[$*]" >&2
	@touch $@

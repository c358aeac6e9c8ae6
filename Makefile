PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: example test test-windows test-c lint benchmark fuzz fuzz-c

# The example has one leak, so exit code 1 is what it should give.
example: $(VENV)/.installed
	$(BIN)/incguard check --config examples/two-backends/incguard.toml; test $$? -eq 1

test: $(VENV)/.test
	$(BIN)/pytest -q -n auto

test-c: $(VENV)/.test
	PYTEST=$(BIN)/pytest .ci/test-c

test-windows: $(VENV)/.test
	PYTHON=$(BIN)/python .ci/test-windows $(ARGS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: $(VENV)/.server
	$(BIN)/python -m benchmarks $(ARGS)

fuzz-c: $(VENV)/.test
	PYTHON=$(BIN)/python .ci/fuzz-c $(or $(SECONDS),1800)

fuzz: fuzz-c
	FUZZ_ROUNDS=$(or $(ROUNDS),5000) $(BIN)/pytest -q -n auto tests/test_fuzzing*.py tests/native tests/readers/database/test_flags_search_order.py
	PLANTED_PROJECTS=$(or $(PROJECTS),600) $(BIN)/pytest -q -n auto tests/test_planted_violations.py
	MAPPED_PROJECTS=$(or $(MAPPED),150) $(BIN)/pytest -q -n auto tests/test_random_maps.py
	HIDDEN_PROJECTS=$(or $(MAPPED),150) HISTORIES=$(or $(MAPPED),150) $(BIN)/pytest -q -n auto -k "nothing_true_is_lost or agree_with_brute_force or never_passed_in_silence"
	FIXED_PROGRAMS=$(or $(PROJECTS),600) $(BIN)/pytest -q -n auto tests/fixes/test_against_the_compiler.py
	AFFECTED_SEEDS=$(or $(MAPPED),150) $(BIN)/pytest -q -n auto tests/explain/test_affected.py
	TARGET_SEEDS=$(or $(MAPPED),150) BAZEL_BATCHES=10 $(BIN)/pytest -q -n auto tests/checks/test_against_cmake.py tests/checks/test_against_bazel.py

# The install builds the C part.
$(VENV)/.installed: pyproject.toml hatch_build.py $(wildcard incguard/native/*.[ch])
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.server: $(VENV)/.%: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@

# `make lint` runs the quick linters, and `make tidy` clang-tidy. `make tidy/FILE` checks one file.
RUFF := $(VENV)/bin/ruff
LINTS := $(addprefix lint-,format folders shell python package)

.PHONY: lint lint-tools $(LINTS) tidy
lint: $(LINTS)
lint-tools: $(RUFF)

$(RUFF): | $(VENV)
	$(call show,PIP,$@) $(VENV)/bin/pip install --quiet --no-compile ruff==0.17.8 mypy==2.5.0

lint-format:
	git ls-files -z '*.c' '*.h' '*.cpp' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror

lint-folders:
	git ls-files | $(PYTHON) .ci/check_folders.py

lint-shell:
	{ git ls-files '*.bash' '*.bats' && git grep -lE '^#!.*[/ ](ba)?sh$$' -- ':!*.md'; } | sort -u | xargs shellcheck -x
	zsh -n packaging/completions/_seam

lint-python: $(RUFF)
	$(RUFF) check --quiet .
	$(RUFF) format --quiet --check .
	$(VENV)/bin/mypy --strict --no-error-summary $$(git ls-files '*.py' ':!tests')

# The project has no copyright notice to give.
lint-package: deb
	lintian --allow-root --fail-on warning --suppress-tags copyright-without-copyright-notice $(DEB_DIR)/seam_$(VERSION)_*.deb

# The analyser follows fewer paths than by default, which would take ten minutes.
TIDY = clang-tidy --quiet $(addprefix --extra-arg=,-Xclang -analyzer-config -Xclang max-nodes=3000)
# Without the toolkit's headers, the files that need them cannot be read.
TIDY_C := $(filter-out $(if $(HAVE_CUDA),,$(NEEDS_TOOLKIT)),$(shell find src -name "*.c") $(wildcard tests/tools/*.c tests/fuzz/*.c tests/bench/programs/*.c))
tidy: $(TIDY_C:%=tidy/%) $(addprefix tidy/tests/,tools/number_check.cpp tools/kernel_lint.cu bench/programs/peer_records.h)
tidy/%.c:
	$(call show,TIDY,$(@:tidy/%=%)) $(TIDY) $*.c -- $(SEAM_CFLAGS)
tidy/%.cpp:
	$(call show,TIDY,$(@:tidy/%=%)) $(TIDY) $*.cpp -- -std=c++17 -Isrc -I.
tidy/%.h: # the host's part of cub_peer.cu; clang-tidy cannot read CUB's own headers
	$(call show,TIDY,$(@:tidy/%=%)) $(TIDY) $*.h -- -x c++ -std=c++17 -Wno-pragma-once-outside-header
tidy/%.cu:
	$(call show,TIDY,$(@:tidy/%=%)) $(TIDY) $*.cu -- -std=c++17 -I. --cuda-device-only -nocudainc -nocudalib --cuda-path=/dev/null

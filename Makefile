# Builds build/seam. Where the CUDA Toolkit's headers are found it gets the CUDA back end; CUDA_HOME= leaves that out.
.DEFAULT_GOAL := all
BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3
# A build remembers its toolkit, since `sudo make install` has another PATH.
TOOLKIT_NOTE := $(BUILD)/cuda-home
FOUND_TOOLKIT = $(or $(patsubst %/bin/nvcc,%,$(shell command -v nvcc)),/usr/local/cuda)
CUDA_HOME ?= $(if $(wildcard $(TOOLKIT_NOTE)),$(file <$(TOOLKIT_NOTE)),$(FOUND_TOOLKIT))
HAVE_CUDA := $(and $(CUDA_HOME),$(wildcard $(CUDA_HOME)/include/nvrtc.h))

# Each step prints a short line. V=1 prints the commands instead, and -s nothing.
ifneq ($(V),1)
.SILENT:
ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
show = printf '  %-7s %s\n' $(1) "$(2)";
endif
endif
MAKEFLAGS += --no-print-directory

# Use every core, unless -j or a parent make has chosen, or the goals must run in order, as in `make clean all`.
# `setup` may stand beside a goal that waits for it.
ORDERED_GOALS := $(filter-out $(if $(filter all demo install test,$(MAKECMDGOALS)),setup),$(MAKECMDGOALS))
ifeq ($(MAKELEVEL)$(word 2,$(ORDERED_GOALS))$(filter -j% --jobs%,$(MAKEFLAGS) $(shell echo "$$MAKEFLAGS")),0)
MAKEFLAGS += -j$(shell nproc)
endif

# Fused multiply-adds would make results differ between instruction sets.
SEAM_CFLAGS := -std=c11 -D_GNU_SOURCE -pthread -Isrc -I. -ffp-contract=off -fno-math-errno -fno-trapping-math \
	-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	$(if $(HAVE_CUDA),-isystem $(CUDA_HOME)/include -DCUDA_HOME='"$(CUDA_HOME)"')
LDLIBS := -pthread -lcjson -lcsv -lz -lzstd -lm -ldl

NEEDS_TOOLKIT := $(addprefix src/cuda/,api.c backend.c csv.c recurrence.c runner.c sequencer.c transfers.c window_kernels.c) \
	$(addprefix src/cuda/code/,compiler.c gpu.c nvrtc_search.c prebuilt.c) tests/tools/pretend_gpu.c
LEFT_OUT := src/cli/main.c $(if $(HAVE_CUDA),src/cuda/absent.c,$(NEEDS_TOOLKIT))
SOURCES := $(filter-out $(LEFT_OUT),$(shell find src -name "*.c" | LC_ALL=C sort))
include src/cpu/sets.mk
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(SET_OBJECTS) $(VBMI2_OBJECTS)
TOOLS := $(addprefix $(BUILD)/tests/,batch_driver column_check number_check read_quota token_check plant_overrun $(if $(HAVE_CUDA),compile_kernel alternating_seam))
# A build with tests/tools/pretend_gpu.c for its GPU.
PRETEND := $(if $(HAVE_CUDA),$(addprefix $(BUILD)/pretend/,seam tests/batch_driver tests/alternating_seam))
COMPILE = $(call show,CC,$@) $(CC) $(SEAM_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(SET_CFLAGS) $(HOT_CFLAGS) -MMD -MP -c -o $@ $<
LINK = $(call show,LINK,$@) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

BUILD_PACKAGES := gcc libc6-dev libcjson-dev libcsv-dev zlib1g-dev libisal-dev libzstd-dev libsnappy-dev liblz4-dev tzdata
BUILD_PACKAGES += $(if $(wildcard $(CUDA_HOME)/bin/nvcc),g++) # which nvcc runs
TEST_PACKAGES := g++ acl bats zstd python3-numpy python3-mpmath python3-jsonschema python3-pandas miller parallel zsh mandoc man-db git dpkg-dev
CI_PACKAGES := clang-format clang-tidy shellcheck python3-venv lintian slurmctld slurmd slurm-client munge iproute2 \
	gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
# `make setup demo` installs only what the build needs. Alone or beside any other goal, `setup` adds what the tests need.
ONLY_BUILDING := $(if $(filter-out setup all demo install,$(MAKECMDGOALS)),,$(filter-out setup,$(MAKECMDGOALS)))
PACKAGES := $(BUILD_PACKAGES) $(if $(ONLY_BUILDING),,$(TEST_PACKAGES))
PEERS := $(BUILD)/peers
VENV := $(BUILD)/venv
SANITIZE := -O1 -g1 -Werror -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
# One build for the sanitized tests and the fuzzers. Optimising its loops would take longer than the tests spend in them.
SANITIZED = BUILD=$(BUILD)/sanitized CUDA_HOME=$(CUDA_HOME) CUDA_ARCHS= CC=clang CXX=clang++ CFLAGS='$(SANITIZE)' HOT_CFLAGS= \
	LDFLAGS=-no-pie \
	LOOP_CFLAGS='-O0 -fsanitize-address-outline-instrumentation'

.PHONY: all tools sanitized-tools setup demo test test-sanitized test-gpu bench bench-peers clean FORCE
all: $(BUILD)/seam
tools: all $(TOOLS) $(PRETEND) $(BUILD)/example/seam

sanitized-tools:
	$(MAKE) $(SANITIZED) tools

setup:
	@missing=$$(for package in $(PACKAGES); do \
		dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || echo $$package; done); \
	apt="$$([ "$$(id -u)" = 0 ] || echo sudo) env DEBIAN_FRONTEND=noninteractive apt-get -q"; \
	[ -z "$$missing" ] || { $$apt update && $$apt install -y --no-install-recommends $$missing; }

# In `make -j setup demo`, nothing is compiled until the packages are there.
$(OBJECTS) $(BUILD)/src/cli/main.o $(BUILD)/tests/tools/pretend_gpu.o $(TOOLS:$(BUILD)/tests/%=$(BUILD)/tests/tools/%.o): | $(filter setup,$(MAKECMDGOALS))

DEMO = $(BUILD)/seam diff -k station -f temp samples/readings.csv
demo: all
	$(call show,RUN,$(DEMO)) $(DEMO)

test: tools
	SEAM_BUILD=$(abspath $(BUILD)) PYTHON=$(PYTHON) tests/run

# The tests of the project's docs, scripts and packages gain nothing from sanitizers. A search for leaks takes a third of
# a short command's time, so it is left to tests/random and the fuzzers, which run many commands in one process.
test-sanitized:
	WITHOUT=project DIFFERENTIAL_OPTIONS="$${DIFFERENTIAL_OPTIONS---sample 18}" ASAN_OPTIONS="$${ASAN_OPTIONS-detect_leaks=0:malloc_context_size=1}" \
		$(MAKE) $(SANITIZED) test

test-gpu: tools
	SEAM_BUILD=$(abspath $(BUILD)) PYTHON=$(PYTHON) tests/run-on-gpu

# BENCH picks sections and options: make bench BENCH='csv --jobs diff'.
bench: all bench-peers
	$(PEERS)/bin/python tests/bench/measure.py $(BUILD)/seam $(BENCH)

bench-peers: $(PEERS)/requirements.txt

$(PEERS)/requirements.txt: tests/bench/requirements.txt
	$(MAKE) setup PACKAGES='miller mawk python3-venv'
	$(PYTHON) -m venv $(PEERS)
	$(call show,PIP,$<) $(PEERS)/bin/pip install --quiet -r $<
	cp $< $@

$(VENV):
	$(MAKE) setup PACKAGES=python3-venv
	$(PYTHON) -m venv $@

# measure.py asks for this when it has a GPU. To build it elsewhere, name the GPU: NVCCFLAGS='-O3 -arch=sm_90'.
$(BUILD)/cub_peer: $(addprefix tests/bench/programs/,cub_peer.cu peer_records.h)
	@mkdir -p $(@D)
	$(call show,NVCC,$@) $(CUDA_HOME)/bin/nvcc -std=c++17 $(or $(NVCCFLAGS),-O3 -arch=native) -o $@ $<

$(BUILD)/feed_rate: $(BUILD)/tests/bench/programs/feed_rate.o $(OBJECTS)
	$(LINK)

$(BUILD)/seam: $(BUILD)/src/cli/main.o $(OBJECTS)
	$(LINK)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

# The files that have a function for each operation, fold or width, and so take longest to compile.
MANY_FUNCTIONS := $(LOOPS:=.o) $(SET_OBJECTS) $(addprefix $(BUILD)/src/,cpu/groups/group_folds.o cpu/sequencers/window.o \
	cpu/routines/interpreter.o formats/parquet/encodings/bit_packing.o)
$(MANY_FUNCTIONS): override CFLAGS += $(LOOP_CFLAGS)

$(NEEDS_TOOLKIT:%.c=$(BUILD)/%.o) $(BUILD)/src/cuda/absent.o: $(TOOLKIT_NOTE)
$(TOOLKIT_NOTE): FORCE
	@mkdir -p $(@D)
	@echo '$(CUDA_HOME)' | cmp -s - $@ || echo '$(CUDA_HOME)' >$@

# These objects embed files with inline assembly, which link-time optimisation would separate from the code that uses it.
$(BUILD)/src/schema/syntax/builtin_layouts.o: $(wildcard schemas/*.json)
$(BUILD)/src/cuda/code/compiler.o: $(wildcard kernels/*/*.h kernels/*/*.cuh)
$(BUILD)/src/schema/syntax/builtin_layouts.o $(BUILD)/src/cuda/code/compiler.o: SET_CFLAGS := -fno-lto

$(filter-out %/number_check %/alternating_seam,$(TOOLS)): $(BUILD)/tests/%: $(BUILD)/tests/tools/%.o $(OBJECTS)
	$(LINK)

ALTERNATING := $(BUILD)/src/cli/main.o $(BUILD)/tests/tools/alternate_backends.o
TIMING := $(addprefix %/job/auto/,choice.o switcher.o)
$(BUILD)/tests/alternating_seam: $(ALTERNATING) $(filter-out $(TIMING),$(OBJECTS))
	$(LINK)

PRETEND_OBJECTS := $(BUILD)/tests/tools/pretend_gpu.o \
	$(filter-out %/cuda/api.o $(addprefix %/cuda/code/,compiler.o nvrtc_search.o prebuilt.o),$(OBJECTS))
$(BUILD)/pretend/seam: $(BUILD)/src/cli/main.o $(PRETEND_OBJECTS)
$(BUILD)/pretend/tests/batch_driver: $(BUILD)/tests/tools/batch_driver.o $(PRETEND_OBJECTS)
$(BUILD)/pretend/tests/alternating_seam: $(ALTERNATING) $(filter-out $(TIMING),$(PRETEND_OBJECTS))
$(PRETEND):
	@mkdir -p $(@D)
	$(LINK)

# A build that follows docs/extending.md: the example format becomes a row of the table, and nothing else changes.
$(BUILD)/example/formats.c: src/formats/formats.c
	@mkdir -p $(@D)
	@sed 's/^static const Format .const formats.. = {/extern const Format lines_format; &\&lines_format, /' $< >$@
$(BUILD)/example/formats.o: $(BUILD)/example/formats.c $(BUILD)/src/formats/formats.o
	$(COMPILE)
$(BUILD)/example/seam: $(BUILD)/src/cli/main.o $(BUILD)/example/formats.o $(BUILD)/tests/tools/example_format.o \
	$(filter-out %/formats/formats.o,$(OBJECTS))
	$(LINK)

$(BUILD)/tests/number_check: tests/tools/number_check.cpp $(OBJECTS)
	@mkdir -p $(@D)
	$(call show,CXX,$@) $(CXX) -std=c++17 -Isrc -I. -Wall -Wextra $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

clean:
	rm -rf $(BUILD)

include kernels/fixed/fixed.mk packaging/package.mk tests/cuda12/cuda12.mk .ci/lint.mk
-include tests/fuzz/fuzz.mk tests/released/released.mk tests/threads/threads.mk tests/arm/arm.mk tests/columnar/libraries.mk
-include $(shell find $(BUILD)/src $(BUILD)/tests -name "*.d" 2>/dev/null)

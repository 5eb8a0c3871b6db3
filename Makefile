# Builds build/seam. Where the CUDA Toolkit's headers are found it gets the CUDA back end; CUDA_HOME= leaves that out.
BUILD ?= build
CFLAGS ?= -O2 -g
CUDA_HOME ?= $(or $(patsubst %/bin/nvcc,%,$(shell command -v nvcc)),/usr/local/cuda)
HAVE_CUDA := $(and $(CUDA_HOME),$(wildcard $(CUDA_HOME)/include/nvrtc.h))

# Fused multiply-adds would make results differ between instruction sets.
SEAM_CFLAGS := -std=c11 -D_GNU_SOURCE -pthread -Isrc -Ikernels -ffp-contract=off -fno-math-errno -fno-trapping-math \
	-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	$(if $(HAVE_CUDA),-isystem $(CUDA_HOME)/include -DCUDA_HOME='"$(CUDA_HOME)"')
LDLIBS := -pthread -lcjson -lcsv -lm -ldl

NEEDS_TOOLKIT := $(addprefix src/cuda/,api.c backend.c compiler.c runner.c)
LEFT_OUT := src/cli/main.c $(if $(HAVE_CUDA),src/cuda/absent.c,$(NEEDS_TOOLKIT))
SOURCES := $(filter-out $(LEFT_OUT),$(wildcard src/*/*.c))
VECTOR_SETS := $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),avx2 avx512)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(VECTOR_SETS:%=$(BUILD)/src/cpu/loops-%.o)
TOOLS := $(addprefix $(BUILD)/tests/,batch_driver number_check plant_overrun $(if $(HAVE_CUDA),compile_kernel))
COMPILE = $(CC) $(SEAM_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(HOT_CFLAGS) -MMD -MP -c -o $@ $<

.PHONY: all tools clean
all: $(BUILD)/seam
tools: all $(TOOLS)

$(BUILD)/seam: $(BUILD)/src/cli/main.o $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

$(VECTOR_SETS:%=$(BUILD)/src/cpu/loops-%.o): $(BUILD)/src/cpu/loops-%.o: src/cpu/loops.c
	@mkdir -p $(@D)
	$(COMPILE) -DLOOPS=loops_$*

$(BUILD)/src/cpu/loops.o: HOT_CFLAGS := -fno-tree-vectorize
$(BUILD)/src/cpu/loops-avx2.o: HOT_CFLAGS := -O3 -mavx2
$(BUILD)/src/cpu/loops-avx512.o: HOT_CFLAGS := -O3 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512
$(BUILD)/src/format/csv_cut.o: HOT_CFLAGS := -O3

# Files that are built into the binary.
$(BUILD)/src/record/builtin_layouts.o: $(wildcard schemas/*.json)
$(BUILD)/src/cuda/compiler.o: $(wildcard kernels/*.h kernels/*.cuh)

$(filter-out %/number_check,$(TOOLS)): $(BUILD)/tests/%: $(BUILD)/tests/tools/%.o $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/tests/number_check: tests/tools/number_check.cpp $(OBJECTS)
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Isrc -Ikernels -Wall -Wextra $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*/*.d)

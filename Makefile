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

NEEDS_TOOLKIT := $(addprefix src/cuda/,api.c backend.c compiler.c device.c runner.c)
LEFT_OUT := src/cli/main.c $(if $(HAVE_CUDA),src/cuda/absent.c,$(NEEDS_TOOLKIT))
SOURCES := $(filter-out $(LEFT_OUT),$(wildcard src/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

.PHONY: all clean
all: $(BUILD)/seam

$(BUILD)/seam: $(BUILD)/src/cli/main.o $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(SEAM_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(HOT_CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*/*.d)

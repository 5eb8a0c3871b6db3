# `make test-cuda12`: builds against an early and a late CUDA 12, from NVIDIA's wheels, and compiles kernels with each.
CUDA12_VERSIONS ?= 12.0 12.9
CUDA12_WHEELS_12.0 := nvidia-cuda-runtime-cu12==12.0.107 nvidia-cuda-nvrtc-cu12==12.0.76
CUDA12_WHEELS_12.9 := nvidia-cuda-runtime-cu12==12.9.79 nvidia-cuda-nvrtc-cu12==12.9.86
CUDA12_TOOLKITS := $(CUDA12_VERSIONS:%=$(BUILD)/cuda-%/toolkit)
CUDA12_TESTS := $(CUDA12_VERSIONS:%=test-cuda-%)

.PHONY: test-cuda12 cuda12-toolkits $(CUDA12_TESTS)
test-cuda12: $(CUDA12_TESTS)
cuda12-toolkits: $(CUDA12_TOOLKITS)

$(CUDA12_TOOLKITS): $(BUILD)/cuda-%/toolkit: | $(VENV)
	rm -rf $(@D)
	$(call show,PIP,$@) $(VENV)/bin/pip install --quiet --no-compile --no-deps --target $(@D)/wheels $(CUDA12_WHEELS_$*)
	mv $(@D)/wheels/nvidia/cuda_runtime/include/cuda.h $(@D)/wheels/nvidia/cuda_nvrtc/include
	mv $(@D)/wheels/nvidia/cuda_nvrtc $@
	rm -r $(@D)/wheels

# Only the files that read the toolkit's headers are compiled again.
CUDA12_SHARED := $(filter-out $(BUILD)/src/cuda/absent.o $(NEEDS_TOOLKIT:%.c=$(BUILD)/%.o),$(OBJECTS))
CUDA12_OWN = $(patsubst %.c,$(BUILD)/cuda-$*/%.o,$(filter src/%,$(NEEDS_TOOLKIT)))

$(CUDA12_TESTS): test-cuda-%: $(BUILD)/cuda-%/toolkit $(CUDA12_SHARED)
	$(MAKE) BUILD=$(BUILD)/cuda-$* CUDA_HOME=$(abspath $<) OBJECTS='$(CUDA12_SHARED) $(CUDA12_OWN)' \
		all $(addprefix $(BUILD)/cuda-$*/tests/,compile_kernel plant_overrun)
	SEAM_BUILD=$(abspath $(BUILD)/cuda-$*) CUDA_HOME=$(abspath $<) tests/run tests/gpu/gpu.bats tests/gpu/toolkits.bats

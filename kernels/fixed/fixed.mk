# nvcc compiles the kernels that no command changes, and src/cuda/code/prebuilt.c embeds them. They get machine code for
# each of CUDA_ARCHS that nvcc knows, and PTX for later GPUs. Where that leaves a file empty, NVRTC compiles them on first use.
ARCHS_NOTE := $(BUILD)/cuda-archs
CUDA_ARCHS ?= $(if $(wildcard $(ARCHS_NOTE)),$(file <$(ARCHS_NOTE)),80 90 100 120)
NVCC := $(CUDA_HOME)/bin/nvcc
FATBINS := $(patsubst %.cu,$(BUILD)/%.fatbin,$(wildcard kernels/fixed/*.cu))

# nvcc needs a C++ compiler of a version that it knows, so it may be there and yet not work.
KNOWN_ARCHS = $(shell [ -z '$(CUDA_ARCHS)' ] || { $(NVCC) -E -x cu /dev/null >/dev/null && $(NVCC) --list-gpu-code; } 2>/dev/null | \
	sed 's/^sm_//' | grep -Fx $(CUDA_ARCHS:%=-e %) | sort -n)

# One PTX, for the oldest GPU, is the source of all the machine code. The first two options are NVRTC's too.
fatbin_command = $(NVCC) -std=c++17 --fmad=false -I. $(if $(filter -Werror,$(CFLAGS)),-Werror all-warnings) \
	-Wno-deprecated-gpu-targets -arch=compute_$(firstword $(1)) $(1:%=-code=sm_%) -code=compute_$(firstword $(1)) \
	--threads 0 -Xfatbin -compress-all -MMD -MP -MF $(@:.fatbin=.d) -fatbin -o $@ $<
make_fatbin = $(if $(1),$(call show,NVCC,$@) $(fatbin_command),$(call show,NO-NVCC,$@) : >$@)

$(BUILD)/%.fatbin: %.cu $(ARCHS_NOTE) $(TOOLKIT_NOTE) | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	$(call make_fatbin,$(KNOWN_ARCHS))

$(ARCHS_NOTE): FORCE
	@mkdir -p $(@D)
	@echo '$(CUDA_ARCHS)' | cmp -s - $@ || echo '$(CUDA_ARCHS)' >$@

$(BUILD)/src/cuda/code/prebuilt.o: $(FATBINS)
$(BUILD)/src/cuda/code/prebuilt.o: SET_CFLAGS := -fno-lto -DFATBIN_FOLDER='"$(BUILD)/kernels/fixed"'
-include $(FATBINS:.fatbin=.d)

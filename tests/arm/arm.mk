# `make test-arm` cross-builds for aarch64, and runs tests under qemu-user. ARM_TESTS may name other bats files.
ARM := $(BUILD)/arm
ARM_TESTS ?= tests/arm/neon.bats tests/formats/large_csv.bats
ARM_PROGRAMS ?= seam tests/batch_driver tests/token_check
ARM_LIBRARIES := $(filter-out libc6-dev,$(filter %-dev,$(BUILD_PACKAGES)))
ARM_ROOT := $(abspath $(ARM)/sysroot)
ARM_EMULATOR := qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu \
	-E LD_LIBRARY_PATH=$(ARM_ROOT)/lib/aarch64-linux-gnu:$(ARM_ROOT)/usr/lib/aarch64-linux-gnu

.PHONY: test-arm build-arm
test-arm: build-arm $(ARM_PROGRAMS:%=$(ARM)/emulated/%)
	SEAM_BUILD=$(abspath $(ARM)/emulated) PYTHON=$(PYTHON) tests/run $(ARM_TESTS)

# -O1 compiles sooner. The vector loops keep their own level, from sets.mk.
build-arm: $(ARM)/sysroot
	$(MAKE) setup PACKAGES='gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user bats python3-numpy python3-mpmath'
	$(MAKE) BUILD=$(ARM) CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ CUDA_HOME= CFLAGS='-O1 -Werror' \
		CPPFLAGS='-isystem $(ARM_ROOT)/usr/include' LDFLAGS=-L$(ARM_ROOT)/usr/lib/aarch64-linux-gnu \
		$(ARM_PROGRAMS:%=$(ARM)/%)

$(ARM)/sysroot: tests/arm/sysroot
	tests/arm/sysroot $@ $(ARM_LIBRARIES)

# Scripts stand in for the programs, so the tests need know nothing of the emulator. A Cortex-A53 is plain ARMv8-A.
$(ARM)/emulated/%: tests/arm/arm.mk
	@mkdir -p $(@D)
	printf '#!/bin/sh\nexec %s %s "$$@"\n' '$(ARM_EMULATOR)' '$(abspath $(ARM)/$*)' >$@
	chmod +x $@

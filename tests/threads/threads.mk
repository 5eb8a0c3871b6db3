# Runs tests/threads/ under ThreadSanitizer. The inputs are small, so an unoptimised build takes the least time in all.
THREADS_BUILD := $(BUILD)/threads

.PHONY: test-threads
test-threads:
	$(MAKE) BUILD=$(THREADS_BUILD) CUDA_ARCHS= CC=clang CFLAGS='-O0 -g1 -fsanitize=thread' HOT_CFLAGS= all \
		$(if $(HAVE_CUDA),$(THREADS_BUILD)/pretend/seam)
	SEAM_BUILD=$(abspath $(THREADS_BUILD)) PYTHON=$(PYTHON) tests/run tests/threads/races.bats

# `make test-released` holds today's seam to the released one. RELEASED_TESTS='errors stored' runs only those files.
RELEASED_COMMIT := d6d8d5086629d23ba457ba5c0442f93a77dbcb6d
RELEASED := $(BUILD)/released/$(RELEASED_COMMIT)

.PHONY: test-released build-released
test-released: all build-released
	SEAM_BUILD=$(abspath $(BUILD)) PYTHON=$(PYTHON) tests/released/run $(abspath $(RELEASED)) $(RELEASED_TESTS)

ifneq ($(shell git --git-dir=.git cat-file -t $(RELEASED_COMMIT) 2>/dev/null),)
build-released: $(RELEASED)/build/seam
endif

# The released binary only writes a few small files, so it needs no optimisation and no GPU.
$(RELEASED)/build/seam: | $(filter setup,$(MAKECMDGOALS))
	$(call show,BUILD,$@) rm -rf $(RELEASED) && mkdir -p $(RELEASED)
	git --git-dir=.git archive $(RELEASED_COMMIT) | tar -x -C $(RELEASED)
	$(MAKE) -s -C $(RELEASED) BUILD=build CUDA_HOME= CFLAGS=-O0 HOT_CFLAGS=

# libFuzzer targets. They link the sanitized build's objects, so those of the parsers are compiled with coverage.
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?= arrow csv expression jsonl npy number parquet schema time types
FUZZERS := $(FUZZ_TARGETS:%=$(BUILD)/fuzz/%)
FUZZ_HELPERS := $(addprefix $(BUILD)/tests/fuzz/,command.o layout_oracle.o)

ifeq ($(CC) $(CFLAGS),clang $(SANITIZE))
# Unlike gcc, clang objects to NULL + 0, which is how every loop over an empty list starts.
override CFLAGS += -fno-sanitize=pointer-overflow
$(foreach folder,batch commands expression formats io number plan schema,$(BUILD)/src/$(folder)/%.o): CPPFLAGS += \
	-fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth
endif

.PHONY: fuzz fuzz-short fuzzers
fuzz: FUZZ_LENGTH = $(FUZZ_SECONDS)
fuzz-short: FUZZ_LENGTH = short
fuzz fuzz-short:
	$(MAKE) $(SANITIZED) fuzzers
	tests/fuzz/run $(BUILD)/sanitized/fuzz $(FUZZ_LENGTH) $(FUZZ_TARGETS)

fuzzers: $(FUZZERS)

$(FUZZERS): $(BUILD)/fuzz/%: $(BUILD)/tests/fuzz/%.o $(FUZZ_HELPERS) $(OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer

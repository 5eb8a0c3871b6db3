# The instruction sets, and the files that are compiled for them. machine.c lists the same sets.
# Before `make setup` there may be no compiler to ask.
ARCHITECTURE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))
SETS_x86_64 := avx2 avx512
SETS_aarch64 := neon
VECTOR_SETS := $(SETS_$(ARCHITECTURE))

# NEON is part of every aarch64, and needs no flag.
CFLAGS_avx2 := -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt -mpclmul
CFLAGS_avx512 := $(CFLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512
VECTOR_CFLAGS := $(CFLAGS_$(firstword $(VECTOR_SETS)))

LOOPS := $(addprefix $(BUILD)/src/cpu/,loops fold_loops math_loops)
SET_OBJECTS := $(foreach set,$(VECTOR_SETS),$(LOOPS:=-$(set).o))

# gcc would move a NUMBER or a fold's state as one vector, and loading that stalls on the stores of its members.
NO_PACKED_STRUCTS := -fno-tree-slp-vectorize

define SET_RULES
$(LOOPS:=-$1.o): $(BUILD)/%-$1.o: %.c
	@mkdir -p $$(@D)
	$$(COMPILE) -DSET=$1
$(LOOPS:=-$1.o): SET_CFLAGS := $(CFLAGS_$1)
$(BUILD)/src/cpu/loops-$1.o $(BUILD)/src/cpu/math_loops-$1.o: HOT_CFLAGS := -O3 $(NO_PACKED_STRUCTS)
$(BUILD)/src/cpu/fold_loops-$1.o: HOT_CFLAGS := -O2 -ftree-vectorize $(NO_PACKED_STRUCTS)
endef
$(foreach set,$(VECTOR_SETS),$(eval $(call SET_RULES,$(set))))
$(LOOPS:=.o): HOT_CFLAGS := -fno-tree-vectorize -fno-tree-slp-vectorize

# The vector code for text is compiled once, for the first set.
VECTOR_SOURCES := $(addprefix src/formats/csv/grammar/,marks.c normal_form.c normalise.c row_ends.c tokens.c) \
	$(addprefix src/formats/text/cells/,plain_cells.c short_numbers.c thousands.c) src/formats/csv/records/tile.c \
	$(addprefix src/number/,float_vectors.c number_vectors.c scientific.c time_vectors.c) src/cpu/vectors/text_changes.c
$(VECTOR_SOURCES:%.c=$(BUILD)/%.o): SET_CFLAGS := $(VECTOR_CFLAGS)
$(VECTOR_SOURCES:%=tidy/%): SEAM_CFLAGS += $(VECTOR_CFLAGS)

# The files that make masks are compiled again for VBMI2, which has an instruction to turn them into lists and copies.
VBMI2_OBJECTS := $(if $(filter avx512,$(VECTOR_SETS)),$(addprefix $(BUILD)/src/formats/csv/grammar/,marks-vbmi2.o normalise-vbmi2.o \
	row_ends-vbmi2.o))
$(VBMI2_OBJECTS): $(BUILD)/%-vbmi2.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -DVBMI2_BUILD
$(VBMI2_OBJECTS): SET_CFLAGS := $(CFLAGS_avx512) -mavx512vbmi2
$(addprefix $(BUILD)/src/formats/csv/grammar/,marks.o marks-vbmi2.o): HOT_CFLAGS := -O3 -fno-tree-slp-vectorize
$(BUILD)/src/formats/csv/grammar/tokens.o: HOT_CFLAGS := -fno-tree-slp-vectorize
$(addprefix $(BUILD)/src/formats/,csv/chunks/whole_rows.o csv/records/tile.o jsonl/chunks.o \
	text/cells/plain_cells.o text/cells/short_numbers.o text/render.o): HOT_CFLAGS := -O3

# These run only where VBMI2 does, and every such processor has the other extensions. On other architectures they are stubs.
AVX512_SOURCES := $(wildcard src/number/avx512/*.c)
AVX512_CFLAGS_x86_64 := $(CFLAGS_avx512) -mfma -mavx512cd -mavx512vbmi -mavx512vbmi2
$(AVX512_SOURCES:%.c=$(BUILD)/%.o): SET_CFLAGS := $(AVX512_CFLAGS_$(ARCHITECTURE))
$(AVX512_SOURCES:%.c=$(BUILD)/%.o): HOT_CFLAGS := -O2 -ftree-vectorize
$(AVX512_SOURCES:%=tidy/%): SEAM_CFLAGS += $(AVX512_CFLAGS_$(ARCHITECTURE))

$(BUILD)/src/cpu/vectors/text_changes.o: HOT_CFLAGS := -O3

$(addprefix $(BUILD)/src/cpu/sequencers/,window.o chunked_window.o chunk_vectors.o) $(BUILD)/src/cpu/groups/group_folds.o: \
	HOT_CFLAGS := $(NO_PACKED_STRUCTS)

$(BUILD)/src/cpu/sequencers/chunk_vectors.o: SET_CFLAGS := $(VECTOR_CFLAGS)

# Windows of untyped numbers are compiled for the first set too, with an instruction for the fma function.
FMA_CFLAGS_x86_64 := -mfma
$(BUILD)/src/cpu/sequencers/number_windows.o: SET_CFLAGS := $(VECTOR_CFLAGS) $(FMA_CFLAGS_$(ARCHITECTURE))
$(BUILD)/src/cpu/sequencers/number_windows.o: HOT_CFLAGS := -O3 $(NO_PACKED_STRUCTS)

# A vector copies a cell of CSV in one step.
$(BUILD)/src/formats/csv/vector_rows.o: SET_CFLAGS := $(VECTOR_CFLAGS)

# Parquet's loops over levels and indexes pay to be vectorised, whatever their lengths.
$(addprefix $(BUILD)/src/formats/parquet/,read/page.o read/values.o write/page.o write/range_dictionary.o \
	write/values.o): HOT_CFLAGS := -O3

# At -O2, gcc leaves the loops over Arrow's offsets, indexes and nulls unvectorised.
$(addprefix $(BUILD)/src/formats/arrow/,body.o dictionary.o pages.o): HOT_CFLAGS := -O3

# The instruction sets, and the files that are compiled for them.
VECTOR_SETS := $(if $(filter x86_64,$(MACHINE)),avx2 avx512)
VECTOR_CFLAGS := $(if $(VECTOR_SETS),-mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt -mpclmul)
LOOPS := $(addprefix $(BUILD)/src/cpu/,loops fold_loops)
SET_OBJECTS := $(foreach set,$(VECTOR_SETS),$(LOOPS:=-$(set).o))

$(LOOPS:=-avx2.o): $(BUILD)/%-avx2.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -DSET=avx2

$(LOOPS:=-avx512.o): $(BUILD)/%-avx512.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -DSET=avx512

$(LOOPS:=.o): HOT_CFLAGS := -fno-tree-vectorize
$(LOOPS:=-avx2.o) $(addprefix $(BUILD)/src/format/,csv_tokens.o csv_tile.o) $(BUILD)/src/number/number_vectors.o: \
	SET_CFLAGS := $(VECTOR_CFLAGS)
$(BUILD)/src/format/csv_tokens.o: HOT_CFLAGS := -fno-tree-slp-vectorize
$(LOOPS:=-avx512.o): SET_CFLAGS := $(VECTOR_CFLAGS) \
	-mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512
$(VECTOR_SETS:%=$(BUILD)/src/cpu/loops-%.o): HOT_CFLAGS := -O3
$(VECTOR_SETS:%=$(BUILD)/src/cpu/fold_loops-%.o): HOT_CFLAGS := -O2 -ftree-vectorize
$(addprefix $(BUILD)/src/format/,csv_cut.o csv_tile.o text_cells.o): HOT_CFLAGS := -O3

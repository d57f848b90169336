# `make help` lists the targets.
VERSION := 0.1.0-dev
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

LIBRARIES := openblas lapacke gsl libxxhash yaml-0.1 muparser
LIB_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) hdf5-openmpi ompi-c))
LIB_LIBS = $(filter-out -lgslcblas,$(shell $(PKG_CONFIG) --libs $(LIBRARIES) hdf5-openmpi ompi-c)) -lm -ldl -pthread

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ALL_CFLAGS = -std=c11 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -Isrc -Iinclude -fno-math-errno \
  $(WARNINGS) $(LIB_CFLAGS) $(CPPFLAGS) $(CFLAGS)

SIMD := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),avx2 avx512)
SIMD_avx2 := -mavx2 -mfma
SIMD_avx512 := -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma

SOURCES := $(filter-out src/cli/% src/kernel/simd.c,$(wildcard src/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(if $(wildcard src/kernel/simd.c),$(SIMD:%=$(BUILD)/src/kernel/simd-%.o))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
BENCHES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

all: $(BUILD)/libcapsweep.a

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(SIMD:%=$(BUILD)/src/kernel/simd-%.o): $(BUILD)/src/kernel/simd-%.o: src/kernel/simd.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -O3 -ffp-contract=fast $(SIMD_$*) -DCSW_SIMD=$* -MMD -MP -c $< -o $@

$(BUILD)/libcapsweep.a: $(OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/tests/unit/support.o $(BUILD)/libcapsweep.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell $(PKG_CONFIG) --libs check) $(LIB_LIBS) -o $@

$(BENCHES): %: %.o $(BUILD)/libcapsweep.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIB_LIBS) -o $@

test: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

.PHONY: all test
-include $(wildcard $(BUILD)/*/*/*.d)

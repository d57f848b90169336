# `make help` lists the targets. Plain `make` builds, and installs nothing.
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
# conda-forge's pkg-config would look for the libraries under PREFIX.
PKG_CONFIG ?= env -u PREFIX pkg-config
MPICC ?= mpicc
MPIRUN ?= mpirun
# The first that has h5py.
PYTHON ?= $(or $(shell for p in python3 /usr/bin/python3; do \
  $$p -c 'import h5py' 2>/dev/null && echo $$p && break; done),python3)
CORES := $(shell nproc 2>/dev/null || echo 1)
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

PACKAGES := build-essential pkg-config openmpi-bin libopenmpi-dev libhdf5-openmpi-dev hdf5-tools \
  libopenblas-dev liblapacke-dev libgsl-dev libxxhash-dev libyaml-dev libmuparser-dev check \
  python3-pytest python3-h5py python3-numpy python3-pandas python3-matplotlib python3-yaml \
  $(MORE_PACKAGES)
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

ifneq ($(filter deps,$(MAKECMDGOALS)),)
# The other goals need a make that starts once the libraries are there.
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)
$(OTHER_GOALS): deps ; @:
deps: ## Install the Debian or Ubuntu packages that are missing
	@command -v apt-get >/dev/null || { echo "make deps needs apt-get: see docs/install.md"; exit 1; }
	@missing=$$(for p in $(PACKAGES); do \
	  dpkg-query -W -f '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
	[ -z "$$missing" ] || { $(SUDO) apt-get update && $(SUDO) env DEBIAN_FRONTEND=noninteractive \
	  apt-get install -y --no-install-recommends $$missing; }
	$(if $(OTHER_GOALS),@$(MAKE) --no-print-directory $(OTHER_GOALS))
else

# In parallel, unless -j says otherwise or `clean` must come first.
ifeq ($(filter -j%,$(MAKEFLAGS))$(filter clean,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(firstword $(filter 1 2 3 4 5 6 7,$(CORES)) 8)
endif

# Libraries. Where pkg-config does not know one, leave it out of LIBRARIES and give its flags in
# CPPFLAGS and LDLIBS.
HDF5 ?= $(shell $(PKG_CONFIG) --exists hdf5-openmpi 2>/dev/null && echo hdf5-openmpi || echo hdf5)
# Debian packs LAPACKE apart. Elsewhere OpenBLAS has it.
LAPACKE ?= $(shell $(PKG_CONFIG) --exists lapacke 2>/dev/null && echo lapacke)
LIBRARIES ?= $(HDF5) openblas $(LAPACKE) gsl libxxhash yaml-0.1 muparser
MPI_FLAGS := $(shell $(MPICC) -show 2>/dev/null)
comma := ,
LIB_CFLAGS := $(patsubst -I%,-isystem %,$(filter-out -I/usr/include,$(filter -I%,$(MPI_FLAGS)) \
  $(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)))
LIB_LIBS := $(filter-out -lgslcblas,$(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null)) \
  $(filter -L% -l% -Wl%,$(MPI_FLAGS)) -lm -ldl -pthread
# Where GNU libiconv's header hides the C library's, as in conda-forge.
LIB_LIBS += $(shell $(CC) $(LIB_CFLAGS) $(CPPFLAGS) -E -dM -include iconv.h - </dev/null 2>/dev/null \
  | grep -q _LIBICONV_VERSION && echo -liconv)
# So that the program finds the same libraries on a node where no module is loaded.
LIB_LIBS += $(patsubst -L%,-Wl$(comma)-rpath$(comma)%,$(filter-out -L/usr/lib%,$(filter -L%,$(LIB_LIBS))))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
SOURCE_FLAGS = -std=c11 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -Isrc -Iinclude $(LIB_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = $(SOURCE_FLAGS) -fno-math-errno -ffp-contract=off $(WARNINGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o %.a,$^) $(LIB_LIBS) $(LDLIBS) -o $@

SIMD := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
# With UBSan's checks in every unrolled tile, one file takes minutes to compile. ASan stays.
SIMD_FLAGS := -O3 -ffp-contract=fast $(if $(findstring -fsanitize,$(CFLAGS)),-fno-sanitize=undefined)
SIMD_avx2 := -mavx2 -mfma
SIMD_avx512 := -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma \
  $(shell $(CC) -mavx512bf16 -E -x c /dev/null >/dev/null 2>&1 && echo -mavx512bf16)

ALL_SOURCES := $(sort $(wildcard src/*/*.[ch] include/*/*.h))
SOURCES := $(filter-out src/cli/% src/kernel/simd.c,$(wildcard src/*/*.c))
SIMD_OBJECTS := $(SIMD:%=$(BUILD)/src/kernel/simd-%.o)
LIBRARY := $(BUILD)/libcapsweep.a
PROGRAM := $(BUILD)/capsweep
built = $(patsubst %.c,$(BUILD)/%$(2),$(wildcard $(1)))
UNIT_TESTS := $(call built,tests/unit/test_*.c)
BENCHES := $(call built,tests/bench/*.c)
FUZZERS := $(call built,tests/fuzz/*.c)
PLUGINS := $(call built,sweeps/plugin/*.c,.so)

all: $(PROGRAM) $(LIBRARY) ## Build build/capsweep and its library

# Rewritten only when its text changes, so that whatever depends on it is rebuilt only then.
stamp = mkdir -p $(@D) && echo '$(1)' | cmp -s - $@ || echo '$(1)' > $@

$(BUILD)/flags: FORCE
	@[ -n '$(MPI_FLAGS)' ] && $(PKG_CONFIG) --print-errors --exists $(LIBRARIES) || { \
	  echo "$(MPICC) or a library is missing: run \`make deps\`, or see docs/install.md"; exit 1; }
	@$(call stamp,$(CC) $(ALL_CFLAGS) $(LDFLAGS) $(LIB_LIBS) $(LDLIBS))

FULL_VERSION = $(VERSION)+$(shell cat $(ALL_SOURCES) | sha256sum | cut -c1-8)
$(BUILD)/version: FORCE
	@$(call stamp,$(FULL_VERSION))

$(BUILD)/src/base/version.o: $(BUILD)/version
$(BUILD)/src/base/version.o: OWN_FLAGS = -DCSW_VERSION='"$(FULL_VERSION)"'

say = $(if $(V),,@echo '  $(1) $(2)';)

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(ALL_CFLAGS) $(OWN_FLAGS) -MMD -MP -c $< -o $@

$(SIMD_OBJECTS): $(BUILD)/src/kernel/simd-%.o: src/kernel/simd.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call say,CC,$< ($*)) $(CC) $(ALL_CFLAGS) $(SIMD_FLAGS) $(SIMD_$*) -DCSW_SIMD=$* \
	  -MMD -MP -c $< -o $@

$(LIBRARY): $(SIMD_OBJECTS) $(SOURCES:%.c=$(BUILD)/%.o)
	$(call say,AR,$@) rm -f $@ && $(AR) rcs $@ $^

$(PROGRAM): $(call built,src/cli/*.c,.o) $(LIBRARY)
	$(call say,LD,$@) $(LINK)

$(UNIT_TESTS): %: %.o $(BUILD)/tests/unit/support.o $(LIBRARY)
	$(call say,LD,$@) $(LINK) $(shell $(PKG_CONFIG) --libs check)

$(BENCHES): %: %.o $(LIBRARY)
	$(call say,LD,$@) $(LINK)

$(FUZZERS): %: %.o $(LIBRARY)
	$(call say,LD,$@) $(LINK) -fsanitize=fuzzer

$(PLUGINS): $(BUILD)/%.so: %.c $(wildcard include/*/*.h) $(BUILD)/flags
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(ALL_CFLAGS) -shared -fPIC $< -lm -o $@

RANKS ?= $(firstword $(filter 1 2 3,$(CORES)) 4)
# Open MPI refuses root, which containers run as, and counts only physical cores.
MPI_ENV := OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
  OMPI_MCA_plm_rsh_agent=false
SCRIPT = $(MPI_ENV) CAPSWEEP=$(abspath $(PROGRAM)) $(PYTHON)

demo: demo-sweep ## Run sweeps/demo.yaml under mpirun, and print its table
demo-sweep: $(PROGRAM)
	$(MPI_ENV) $(MPIRUN) -n $(RANKS) $(PROGRAM) run sweeps/demo.yaml -o $(BUILD)/demo.h5

test: test-unit test-cli ## Run the unit tests and the tests of the program
test-unit: $(UNIT_TESTS) ## Run the unit tests alone
	@set -e; for test in $^; do $$test; done
test-cli: $(PROGRAM) ## Run the tests of the program alone; ARGS go to pytest
	@$(SCRIPT) -m pytest -q tests/cli $(ARGS)
test-slurm: $(PROGRAM) ## Test slurm/ on a private Slurm; needs root, slurm-wlm and munge
	@tests/slurm/with-slurm.sh env $(SCRIPT) -m pytest -q tests/slurm $(ARGS)

validate: $(PROGRAM) $(PLUGINS) ## Rerun the accuracy tables; takes ARGS
	@$(SCRIPT) tests/validate/run.py $(ARGS)
bench: $(PROGRAM) $(BENCHES) $(PLUGINS) ## Rerun the timings; takes ARGS
	@$(SCRIPT) tests/bench/run.py $(ARGS)

fuzz: ## Build each tests/fuzz/*.c for libFuzzer, in build/fuzz; needs clang
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang \
	  CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' fuzzers
fuzzers: $(FUZZERS)

C_FILES := $(ALL_SOURCES) $(wildcard tests/*/*.[ch] sweeps/*/*.c)
SHELL_FILES := .ci/run $(wildcard .ci/*.sh slurm/*.sbatch slurm/*.sh tests/*/*.sh)
TIDY := $(addprefix tidy/,$(filter %.c,$(C_FILES)))

lint: lint-layers lint-format lint-scripts $(TIDY) ## Check the folder layers, and run every linter
lint-layers:
	@.ci/layers.sh
lint-format:
	clang-format --dry-run --Werror $(C_FILES)
lint-scripts:
	shellcheck -x $(SHELL_FILES)
	ruff check .
	ruff format --check .
	$(PYTHON) -m mypy --strict --ignore-missing-imports analysis/capsweep
$(TIDY): tidy/%:
	$(call say,TIDY,$*) clang-tidy --quiet $* -- $(SOURCE_FLAGS) -fno-caret-diagnostics \
	  -DCSW_SIMD=baseline -DCSW_VERSION='""'
format: ## Format the C and Python code
	clang-format -i $(C_FILES)
	ruff format .

info: ## Print the compiler, flags and libraries that a build would use
	@echo 'version    $(FULL_VERSION)'
	@echo 'compiler   $(shell $(CC) --version | head -n 1)'
	@echo 'MPI        $(shell $(MPIRUN) --version 2>&1 | head -n 1)'
	@for l in $(LIBRARIES); do \
	  echo "library    $$l $$($(PKG_CONFIG) --modversion $$l 2>/dev/null || echo MISSING)"; done
	@echo 'kernels    openblas $(SIMD)'
	@echo 'python     $(PYTHON)'
	@echo 'compile    $(ALL_CFLAGS)'
	@echo 'link       $(LDFLAGS) $(LIB_LIBS) $(LDLIBS)'

help: ## Print this list
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 13
	@echo 'Variables: BUILD, CC, CFLAGS, CPPFLAGS, LDFLAGS, LDLIBS, LIBRARIES, MPICC, MPIRUN, PYTHON, V=1'

clean: ## Remove the build folder
	rm -rf $(BUILD)

.PHONY: all demo demo-sweep test test-unit test-cli test-slurm validate bench fuzz fuzzers lint \
  lint-layers lint-format lint-scripts $(TIDY) format info help clean FORCE
-include $(wildcard $(BUILD)/src/*/*.d $(BUILD)/tests/*/*.d) $(wildcard analysis/*.mk)
endif

# Installing, and the source archive. The Makefile includes this.
PREFIX ?= /usr/local
prefix = $(shell realpath -ms -- "$(patsubst ~/%,$(HOME)/%,$(PREFIX))")
# Where PYTHON looks for packages under the prefix, or else where it would.
PYTHONDIR ?= $(shell $(PYTHON) -c 'import os, site, sys; \
  own = site.getsitepackages() + [site.getusersitepackages()]; \
  lib = sys.argv[1] + "/lib"; \
  new = lib + "/python%d.%d/site-packages" % sys.version_info[:2]; \
  print(next((path for path in own if path.startswith(lib)), new))' "$(prefix)" 2>/dev/null \
  || echo "$(prefix)/lib/python3/site-packages")

HEADERS := $(wildcard include/capsweep/*.h)
PACKAGE := $(patsubst analysis/%,%,$(wildcard $(addprefix analysis/capsweep/,*.py */*.py *.css *.typed)))
EXAMPLES := $(filter-out %.so %.h5,$(wildcard $(addprefix sweeps/*,.yaml .csv /*.yaml /*.csv /*.c) \
  slurm/* docs/*.* analysis/*.m README.md))
OTHERS := bin/capsweep bin/capsweep-report lib/libcapsweep.a lib/pkgconfig/capsweep.pc
space := $() $()

install: all ## Install under PREFIX (default /usr/local); takes DESTDIR
	@set -e; root="$(DESTDIR)$(prefix)"; python="$(DESTDIR)$(PYTHONDIR)"; umask 022; \
	install -D $(PROGRAM) "$$root/bin/capsweep"; \
	install -D -m 644 $(LIBRARY) "$$root/lib/libcapsweep.a"; \
	for f in $(HEADERS); do install -D -m 644 $$f "$$root/$$f"; done; \
	for f in $(PACKAGE); do install -D -m 644 analysis/$$f "$$python/$$f"; done; \
	for f in $(EXAMPLES); do \
	  install -D -m $$([ -x $$f ] && echo 755 || echo 644) $$f "$$root/share/capsweep/$$f"; done; \
	mkdir -p "$$root/lib/pkgconfig"; \
	printf '%s\n' 'prefix=$(subst $(space),\ ,$(prefix))' 'Name: capsweep' 'Version: $(VERSION)' \
	  'Description: Channel capacity by neural estimators' 'Cflags: -I$${prefix}/include' \
	  'Libs: -L$${prefix}/lib -lcapsweep $(LDFLAGS) $(LIB_LIBS) $(LDLIBS)' > "$$root/lib/pkgconfig/capsweep.pc"; \
	printf '%s\n' '#!/bin/sh' 'package="$(PYTHONDIR)"' \
	  'exec "$${PYTHON:-$(or $(shell command -v $(PYTHON)),$(PYTHON))}" -c \' \
	  '  "import sys; sys.path[0] = sys.argv.pop(1); import capsweep.__main__" "$$package" "$$@"' \
	  > "$$root/bin/capsweep-report"; \
	chmod 755 "$$root/bin/capsweep-report"; \
	echo "Installed in $$root; the Python package is in $$python"

# Results that were written beside the examples stay, and so do their folders.
uninstall: ## Remove what install put under PREFIX
	@set -e; root="$(DESTDIR)$(prefix)"; python="$(DESTDIR)$(PYTHONDIR)"; \
	for f in $(OTHERS) $(HEADERS) $(EXAMPLES:%=share/capsweep/%); do rm -f "$$root/$$f"; done; \
	for f in $(PACKAGE); do rm -f "$$python/$$f"; done; \
	rm -rf "$$python/capsweep/__pycache__" "$$python/capsweep/plots/__pycache__"; \
	for d in "$$root/include" "$$root/share" "$$python"; do \
	  [ ! -d "$$d/capsweep" ] || find "$$d/capsweep" -type d -empty -delete; done

DIST := capsweep-$(VERSION)
DIST_FILES := $(wildcard Makefile README.md CHANGELOG.md src include tests sweeps slurm analysis \
  docs .ci .clang-format .clang-tidy .gitignore .ruff.toml)
LEFTOVERS := *.h5 *.h5.* *.so *-report *.egg-info __pycache__ .*_cache build

dist: ## Pack the source as build/capsweep-VERSION.tar.gz
	@mkdir -p $(BUILD)
	@tar -czf $(BUILD)/$(DIST).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
	  --transform 's,^,$(DIST)/,S' $(LEFTOVERS:%=--exclude='%') $(DIST_FILES)
	@echo $(BUILD)/$(DIST).tar.gz

.PHONY: install uninstall dist

EXTENSION = bitbloom
EXTVERSION = 1.1
LAST_RELEASE = 1.0
MODULE_big = bitbloom
PG_CONFIG ?= pg_config

CORE_SOURCES = $(sort $(wildcard src/core/*.c src/core/*/*.c))
SERVER_SOURCES = $(sort $(wildcard src/pg/*.c src/pg/*/*.c))
OUR_HEADERS = $(wildcard src/*/*.h src/*/*/*.h)
OBJS = $(patsubst %.c,$(OBJECTS)/%.o,$(CORE_SOURCES) $(SERVER_SOURCES))

# Each server, compiler and set of flags has its own objects, so a switch never links stale ones.
OBJECTS := build/server-$(firstword $(shell { $(PG_CONFIG) 2> /dev/null; \
	echo '$(CC) $(COPT) $(EXTRA_CFLAGS)'; cat Makefile; } | cksum))
INSTALL_PARTS = $(sort $(wildcard sql/install/*.sql))
DATA = $(wildcard sql/releases/*.sql)
DATA_built = bitbloom--$(EXTVERSION).sql bitbloom--$(LAST_RELEASE)--$(EXTVERSION).sql

# Every test stands alone once "setup" has run.
TESTS ?= $(filter-out setup,$(sort $(basename $(notdir $(wildcard test/sql/*.sql)))))
REGRESS = setup $(TESTS)
REGRESS_OPTS = --inputdir=test --encoding=UTF8 --no-locale
EXTRA_CLEAN = build

# -ffp-contract=off: a filter's size must not depend on whether the CPU fuses multiply and add.
# -fno-tree-slp-vectorize: a wide load of fields that were just stored one by one stalls the CPU.
CORE_CFLAGS = -std=gnu11 -O3 -ffp-contract=off -fno-tree-slp-vectorize -Wall -Wextra -Wno-unused-parameter \
	-Wmissing-prototypes -Wstrict-prototypes
PG_CPPFLAGS = -Isrc
SHLIB_LINK = -lm

# Bitcode would only let the JIT inline wrappers around kernels that are chosen at run time.
override with_llvm = no

# These targets install what is missing first, so they must work where PGXS is not there yet.
SCRIPTED = test demo bench interop sanitize fuzz lint other-cpus slow-test dist deb
ifneq ($(filter-out $(SCRIPTED) build/%,$(or $(MAKECMDGOALS),all)),)
PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PGXS is missing: install the server headers (postgresql-server-dev-NN) or set PG_CONFIG)
endif
include $(PGXS)

# A packaged server can name a compiler that only its builders had, and options that this one lacks.
ifeq ($(shell command -v $(firstword $(CC))),)
CC = cc
endif
ifneq ($(findstring clang,$(shell $(CC) --version)),)
override CFLAGS += -Wno-unknown-warning-option -Wno-ignored-optimization-argument
endif
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS))
override CPPFLAGS += -isystem $(includedir_server) -idirafter build/fallback
override CFLAGS += $(CORE_CFLAGS) -fvisibility=hidden -fno-plt \
	-Wno-declaration-after-statement -Wno-sign-compare -Wno-missing-field-initializers $(EXTRA_CFLAGS)

$(OBJECTS)/%.o: %.c | have-xxhash build/fallback/xlocale.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) -MMD -MP -c -o $@ $<
-include $(OBJS:.o=.d)

# The headers of a server built on an older glibc ask for this one, which locale.h has absorbed.
build/fallback/xlocale.h:
	@mkdir -p $(@D)
	@echo '#include <locale.h>' > $@

# This file changes, and the library is linked again, whenever the list of objects does.
$(shlib): build/linked
build/linked: have-xxhash
	@mkdir -p $(@D)
	@echo $(OBJS) | cmp -s - $@ || echo $(OBJS) > $@
endif

bitbloom--$(EXTVERSION).sql: $(INSTALL_PARTS)
	cat $^ > $@

bitbloom--$(LAST_RELEASE)--$(EXTVERSION).sql: sql/updates/$(LAST_RELEASE)--$(EXTVERSION).sql \
		sql/update.awk $(INSTALL_PARTS)
	{ cat $<; awk -f sql/update.awk sql/releases/bitbloom--$(LAST_RELEASE).sql $(INSTALL_PARTS); } > $@

have-xxhash:
	@$(CC) $(CPPFLAGS) -E -include xxhash.h -x c /dev/null > /dev/null 2>&1 || { \
		echo "xxhash.h is missing: install libxxhash-dev (Debian, Ubuntu) or xxhash-devel (RPM)" >&2; \
		exit 1; }

$(SCRIPTED):
	@PG_CONFIG='$(PG_CONFIG)' scripts/$@

include test/programs.mk

.PHONY: have-xxhash $(SCRIPTED)

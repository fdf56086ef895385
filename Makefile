EXTENSION = bitbloom
EXTVERSION = 1.0
MODULE_big = bitbloom
PG_CONFIG ?= pg_config

CORE_SOURCES = $(sort $(wildcard src/core/*.c src/core/*/*.c))
SERVER_SOURCES = $(sort $(wildcard src/pg/*.c src/pg/*/*.c))
OUR_HEADERS = $(wildcard src/*/*.h src/*/*/*.h)
OBJS = $(CORE_SOURCES:.c=.o) $(SERVER_SOURCES:.c=.o)
DATA_built = bitbloom--$(EXTVERSION).sql

# Every test stands alone once "setup" has run.
TESTS ?= $(filter-out setup,$(sort $(basename $(notdir $(wildcard sql/*.sql)))))
REGRESS = setup $(TESTS)
REGRESS_OPTS = --encoding=UTF8 --no-locale
EXTRA_CLEAN = build

# -ffp-contract=off: a filter's size must not depend on whether the CPU fuses multiply and add.
CORE_CFLAGS = -std=gnu11 -O3 -ffp-contract=off -Wall -Wextra -Wno-unused-parameter \
	-Wmissing-prototypes -Wstrict-prototypes
PG_CPPFLAGS = -Isrc
SHLIB_LINK = -lm

# Bitcode would only let the JIT inline wrappers around kernels that are chosen at run time.
override with_llvm = no

# These targets install what is missing first, so they must work where PGXS is not there yet.
SCRIPTED = test demo bench interop sanitize fuzz lint
ifneq ($(filter-out $(SCRIPTED) build/%,$(or $(MAKECMDGOALS),all)),)
PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PGXS is missing: install the server headers (postgresql-server-dev-NN) or set PG_CONFIG)
endif
include $(PGXS)
override CPPFLAGS += -isystem $(includedir_server)
override CFLAGS += $(CORE_CFLAGS) -fvisibility=hidden -fno-plt \
	-Wno-declaration-after-statement -Wno-sign-compare -Wno-missing-field-initializers $(EXTRA_CFLAGS)
endif

$(OBJS): $(OUR_HEADERS) | have-xxhash

$(DATA_built): $(sort $(wildcard sql/extension/*.sql))
	cat $^ > $@

have-xxhash:
	@$(CC) $(CPPFLAGS) -E -include xxhash.h -x c /dev/null > /dev/null 2>&1 || { \
		echo "xxhash.h is missing: install libxxhash-dev (Debian, Ubuntu) or xxhash-devel (RPM)" >&2; \
		exit 1; }

$(SCRIPTED):
	@PG_CONFIG='$(PG_CONFIG)' scripts/$@

include test/programs.mk

.PHONY: have-xxhash $(SCRIPTED)

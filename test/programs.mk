# Programs that link core with the stand-in host and no server. Each flavour of build, such as
# "make build/asan/unit FLAVOUR=asan EXTRA_CFLAGS=-fsanitize=address", has a folder of its own.
FLAVOUR ?= plain
PROGRAMS = build/$(FLAVOUR)
ASSERTIONS = $(if $(filter bench,$(FLAVOUR)),,-DBB_ASSERTIONS)
HOSTED_CORE = $(patsubst %.c,$(PROGRAMS)/%.o,$(CORE_SOURCES) $(wildcard test/support/*.c))

$(PROGRAMS)/%.o: %.c $(OUR_HEADERS) $(wildcard test/*/*.h) | have-xxhash
	@mkdir -p $(@D)
	$(CC) -g $(CORE_CFLAGS) $(ASSERTIONS) $(EXTRA_CFLAGS) -Isrc -Itest -c -o $@ $<

$(PROGRAMS)/unit: $(HOSTED_CORE) $(patsubst %.c,$(PROGRAMS)/%.o,$(wildcard test/unit/*.c))
	$(CC) $(EXTRA_CFLAGS) -o $@ $^ -lm

# Built afresh each time, since CROARING may name another installation.
$(PROGRAMS)/kernels: bench/kernels/kernels.c $(HOSTED_CORE) have-xxhash
	$(CC) -g $(CORE_CFLAGS) $(EXTRA_CFLAGS) -Isrc -Itest -o $@ $< $(HOSTED_CORE) -lroaring -lm \
		$(if $(CROARING),-isystem $(CROARING)/include -L$(CROARING)/lib -Xlinker -rpath=$(CROARING)/lib)

include test/fuzz/fuzz.mk
include test/modules/modules.mk

$(PROGRAMS)/filters: $(HOSTED_CORE) $(PROGRAMS)/bench/filters/filters.o \
		$(PROGRAMS)/test/unit/filter_support.o
	$(CC) $(EXTRA_CFLAGS) -o $@ $^ -lbloom -lm

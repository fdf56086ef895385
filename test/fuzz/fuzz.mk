# Each file in test/fuzz/targets is a libFuzzer program; scripts/fuzz gives the compiler and flags.
FUZZ_SHARED = $(patsubst %.c,$(PROGRAMS)/%.o,$(wildcard test/fuzz/*.c))
FUZZ_NAMES = $(basename $(notdir $(wildcard test/fuzz/targets/*.c)))

# The model is left untraced: it would take most of the time, and guide the search nowhere.
ifeq ($(FLAVOUR),fuzz)
$(PROGRAMS)/src/%.o: CORE_CFLAGS += -fsanitize=fuzzer-no-link
$(PROGRAMS)/test/fuzz/harness.o: CORE_CFLAGS += -fsanitize=fuzzer-no-link
$(PROGRAMS)/src/core/simd/%.o: CORE_CFLAGS += -fno-sanitize-coverage=trace-cmp
endif

$(addprefix $(PROGRAMS)/,$(FUZZ_NAMES)): $(PROGRAMS)/%: $(PROGRAMS)/test/fuzz/targets/%.o \
		$(FUZZ_SHARED) $(HOSTED_CORE)
	$(CC) $(EXTRA_CFLAGS) -fsanitize=fuzzer -o $@ $^ -lm

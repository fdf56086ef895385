# Each NAME.c here or in bench/modules is a library for tests and benchmarks alone. Throwaway
# clusters have it, as LOAD 'NAME' or CREATE FUNCTION ... AS 'NAME'; "make install" does not.
ifdef PGXS
TEST_MODULES = $(patsubst %.c,$(OBJECTS)/%.so,$(wildcard test/modules/*.c bench/modules/*.c))

$(TEST_MODULES): %.so: %.o
	$(CC) $(CFLAGS) -shared -o $@ $^ $(LDFLAGS) $(LDFLAGS_SL) $(MODULE_LINK)
-include $(TEST_MODULES:.so=.d)

# This one is the extension's own objects, with their checks for a cancel diverted.
$(OBJECTS)/test/modules/cancelling.so: $(OBJS)
$(OBJECTS)/test/modules/cancelling.so: MODULE_LINK = $(SHLIB_LINK) \
	-Wl,--wrap=InterruptPending,--wrap=ProcessInterrupts

test-modules: $(TEST_MODULES)

# A stage starts as links to the server's own files, which must not be written through.
stage-test-modules: test-modules
	$(if $(DESTDIR),,$(error Test modules go only into a staged server: set DESTDIR))
	mkdir -p '$(DESTDIR)$(pkglibdir)'
	cp --remove-destination $(TEST_MODULES) '$(DESTDIR)$(pkglibdir)'

.PHONY: test-modules stage-test-modules
endif

EXTRA_DIST += $(call find_files,samples/*.br samples/*.h)

samples/build/%: samples/%.br brcc/brcc runtime/libbrook.la
	@$(MKDIR_P) $(@D)
	$(BRCC) -o $@.c $<
	$(CC) -O2 $(SANITIZER_CFLAGS) -I$(srcdir)/samples $(BROOK_CFLAGS) -o $@ $@.c $(BROOK_LIBS)

.PHONY: demo
demo: all
	$(MAKE) $(AM_MAKEFLAGS) samples/build/matmul
	BRT_RUNTIME=cpu samples/build/matmul
if HAVE_OPENCL
	BRT_RUNTIME=ocl samples/build/matmul
endif

CLEANFILES += samples/build/*

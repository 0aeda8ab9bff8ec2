EXTRA_DIST += $(call find_files,samples/*.br)

samples/build/%: samples/%.br brcc/brcc runtime/libbrook.la
	@$(MKDIR_P) $(@D)
	$(BRCC) -o $@.c $<
	$(CC) -O2 $(SANITIZER_CFLAGS) $(BROOK_CFLAGS) -o $@ $@.c $(BROOK_LIBS)

.PHONY: demo
demo: all
	$(MAKE) $(AM_MAKEFLAGS) samples/build/mandelbrot
	BRT_RUNTIME=cpu samples/build/mandelbrot
if HAVE_OPENCL
	BRT_RUNTIME=ocl samples/build/mandelbrot
endif

CLEANFILES += samples/build/*

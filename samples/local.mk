EXTRA_DIST += $(call find_files,samples/*.br samples/support/* samples/README* samples/pictures/*)
EXTRA_DIST += $(call find_files,samples/project/*)

sample_support = $(wildcard $(srcdir)/samples/support/*)

samples/build/%: samples/%.br $(sample_support) brcc/brcc runtime/libbrook.la
	@$(MKDIR_P) $(@D)
	$(BRCC) -o $@.c $<
	$(CC) -O2 $(SANITIZER_CFLAGS) -I$(<D) $(BROOK_CFLAGS) $(PNG_CFLAGS) $(FFTW_CFLAGS) -o $@ $@.c \
		$(BROOK_LIBS) $(PNG_LIBS) $(FFTW_LIBS)

.PHONY: demo
demo: all
	@test -n '$(PNG_LIBS)' || { echo 'The demo needs libpng; install it and run configure.'; exit 1; }
	$(MAKE) $(AM_MAKEFLAGS) samples/build/mandelbrot
	BRT_RUNTIME=cpu samples/build/mandelbrot --output '$(abs_builddir)/samples/build/mandelbrot.png'
if HAVE_OPENCL
	BRT_RUNTIME=ocl samples/build/mandelbrot --output '$(abs_builddir)/samples/build/mandelbrot.png'
endif

CLEANFILES += samples/build/*

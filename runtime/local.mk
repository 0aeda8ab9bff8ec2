# The unit tests link the convenience library, where the hidden symbols can still be reached.
noinst_LTLIBRARIES += runtime/libruntime.la
runtime_libruntime_la_CPPFLAGS = -I$(srcdir)/runtime -Iruntime -I$(srcdir)/brcc -I$(srcdir)/include \
	$(OPENCL_CFLAGS)
runtime_libruntime_la_CFLAGS = $(AM_CFLAGS) -pthread -fvisibility=hidden
runtime_libruntime_la_LIBADD = brcc/libir.la $(PRIVATE_LIBS) -lm
runtime_libruntime_la_SOURCES =

include runtime/core/local.mk
include runtime/cpu/local.mk
include runtime/gpu/local.mk
include runtime/ocl/local.mk
include runtime/calls/local.mk
include runtime/builds/local.mk

# The OpenCL C files are embedded as lists of bytes.
EXTRA_DIST += $(opencl_texts)
CLEANFILES += $(opencl_texts:.cl=.inc)
BUILT_SOURCES += $(opencl_texts:.cl=.inc)
$(runtime_libruntime_la_OBJECTS): | $(opencl_texts:.cl=.inc)

%.inc: %.cl
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tu1 $< >$@.tmp && \
		$(SED) 's/[0-9][0-9]*/&,/g' $@.tmp >$@ && rm $@.tmp

# With any -rpath, libtool makes a real library, which the rules below install.
noinst_LTLIBRARIES += runtime/libbrook.la
runtime_libbrook_la_SOURCES =
runtime_libbrook_la_LIBADD = runtime/libruntime.la
# The pool's threads and the exit handler outlive a dlclose, so the code must too.
# Built programs call the private functions, so a new BRT_ABI_VERSION needs a new first number here.
runtime_libbrook_la_LDFLAGS = -rpath /lib -version-info 1:0:0 -Wl,-z,nodelete

# Only the shared library can hide the IR's names, so in the static one they get its prefix.
all-local: runtime/libbrook.stamp
CLEANFILES += runtime/libbrook.stamp
runtime/libbrook.stamp: runtime/libbrook.la
	$(AM_V_GEN). ./$< && archive=runtime/.libs/$$old_library && if test -f $$archive; then \
		$(NM) -g $$archive | $(AWK) 'NF == 3 && $$3 ~ /^[a-z]/ && $$3 !~ /^brt_/ \
			{ print $$3, "brt_private_" $$3 }' >$@.tmp && \
		$(OBJCOPY) --redefine-syms=$@.tmp $$archive; fi && rm -f $@.tmp && touch $@

# The .la file names the shared library with its links, and the static one.
.PHONY: install-library uninstall-library
install-library: runtime/libbrook.la runtime/libbrook.stamp
	$(MKDIR_P) '$(DESTDIR)$(libdir)'
	. ./$< && for name in $$library_names $$old_library; do \
		built=runtime/.libs/$$name installed='$(DESTDIR)$(libdir)'/$$name; \
		if test -h $$built; then rm -f "$$installed" && cp -P $$built "$$installed"; \
		elif test $$name = "$$old_library"; then $(INSTALL_DATA) $$built "$$installed"; \
		else $(INSTALL_PROGRAM) $$built "$$installed"; fi || exit; \
	done

uninstall-library:
	rm -f '$(DESTDIR)$(libdir)'/libbrook.a '$(DESTDIR)$(libdir)'/libbrook.so*

# One make for the whole tree. Each folder's local.mk adds to the variables opened here.

ACLOCAL_AMFLAGS = -I m4
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(SANITIZER_CFLAGS)
AM_YFLAGS = -d -Wall -Werror
AM_DISTCHECK_CONFIGURE_FLAGS = --enable-werror
ARFLAGS = cr

# Every C file is compiled with config.h and with the C library's GNU extensions.
DEFS = -D_GNU_SOURCE -include config.h

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = NEWS README.md bootstrap
EXTRA_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
noinst_LTLIBRARIES =
noinst_PROGRAMS =
opencl_texts =

# $(call find_files,PATTERNS): the matching source files, relative to the top folder.
find_files = $(sort $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$1))))

# What a Brook program needs in order to build against this tree.
BRCC = $(abs_builddir)/brcc/brcc
BROOK_CFLAGS = -I$(abs_srcdir)/include
BROOK_LIBDIR = $(abs_builddir)/runtime/.libs
BROOK_LIBS = -L$(BROOK_LIBDIR) -Wl,-rpath,$(BROOK_LIBDIR) -lbrook -lm $(STATIC_ONLY_LIBS)

include include/local.mk
include brcc/local.mk
include runtime/local.mk
include samples/local.mk
include tests/local.mk
include tests/bench/local.mk
include tests/brcc/fuzz/local.mk
include tests/runtime/builds/local.mk
include tests/runtime/python/local.mk
include tests/random/local.mk
include doc/local.mk

# Libtool cannot install into a folder with a space in its name, so these do without it.
install-exec-local: install-brcc install-library
install-data-local: install-templates install-editors
uninstall-local: uninstall-brcc uninstall-library uninstall-templates uninstall-editors

# Brook's own folders go too, unless they hold something else.
uninstall-hook:
	@for folder in '$(brookbrccdir)' '$(brookprivatedir)' '$(brookdir)' '$(pkgdatadir)' \
		'$(cmakedir)' '$(docdir)'; do rmdir '$(DESTDIR)'"$$folder" 2>/dev/null || :; done

noinst_PROGRAMS += brcc/brcc
brcc_brcc_CPPFLAGS = -I$(srcdir)/brcc -Ibrcc -I$(srcdir)/include
brcc_brcc_LDADD = -lm
brcc_brcc_SOURCES = \
	brcc/base/arena.c brcc/base/arena.h \
	brcc/base/list.c brcc/base/list.h \
	brcc/base/map.c brcc/base/map.h \
	brcc/base/spelling.c brcc/base/spelling.h \
	brcc/base/text.c brcc/base/text.h \
	brcc/source/align.c \
	brcc/source/command.c brcc/source/command.h \
	brcc/source/cpp.c brcc/source/cpp.h \
	brcc/source/diagnostics.c brcc/source/diagnostics.h \
	brcc/source/file.c brcc/source/file.h \
	brcc/source/filter.c brcc/source/filter.h \
	brcc/source/preprocess.c \
	brcc/source/scanner.h brcc/source/scanner.l \
	brcc/source/scratch.c brcc/source/scratch.h \
	brcc/source/token.h \
	brcc/source/unit.h \
	brcc/host/call.c \
	brcc/host/declaration.c \
	brcc/host/edit.c \
	brcc/host/expression.c \
	brcc/host/glue.c \
	brcc/host/guard.c \
	brcc/host/habit.c \
	brcc/host/header.c \
	brcc/host/host.c brcc/host/host.h \
	brcc/host/kernel.c \
	brcc/host/library.c \
	brcc/host/macro.c \
	brcc/host/method.c \
	brcc/host/print.c \
	brcc/host/quantity.c \
	brcc/host/rewriter.h \
	brcc/host/scope.c \
	brcc/host/sequence.c \
	brcc/host/statement.c \
	brcc/host/stream.c \
	brcc/driver/binding.c brcc/driver/binding.h \
	brcc/driver/build.c brcc/driver/build.h \
	brcc/driver/c_flags.c brcc/driver/c_flags.h \
	brcc/driver/installation.c brcc/driver/installation.h \
	brcc/driver/main.c \
	brcc/driver/make_rule.c brcc/driver/make_rule.h \
	brcc/driver/old_flags.c brcc/driver/old_flags.h \
	brcc/driver/options.c brcc/driver/options.h \
	brcc/driver/output.c brcc/driver/output.h \
	brcc/driver/translate.c brcc/driver/translate.h

include brcc/kernels.mk

brcc/driver/configured.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && printf '#define BRCC_%s "%s"\n' \
		BINDIR '$(bindir)' INCLUDEDIR '$(includedir)' LIBDIR '$(libdir)' \
		STATIC_ONLY_LIBS '$(STATIC_ONLY_LIBS)' >$@
BUILT_SOURCES += brcc/driver/configured.h
CLEANFILES += brcc/driver/configured.h

# So that `make brcc/brcc` works in a fresh tree too.
$(brcc_brcc_OBJECTS): | brcc/driver/configured.h brcc/syntax/parser.h

brcc_name = $(shell echo brcc | $(SED) '$(transform)')

.PHONY: install-brcc uninstall-brcc
install-brcc: brcc/brcc
	$(MKDIR_P) '$(DESTDIR)$(bindir)'
	$(INSTALL_PROGRAM) $< '$(DESTDIR)$(bindir)/$(brcc_name)'

uninstall-brcc:
	rm -f '$(DESTDIR)$(bindir)/$(brcc_name)'

noinst_PROGRAMS += brcc/brcc
brcc_brcc_CPPFLAGS = -I$(srcdir)/brcc -Ibrcc -I$(srcdir)/include
brcc_brcc_LDADD = brcc/libir.la -lm
brcc_brcc_SOURCES =
BUILT_SOURCES += brcc/syntax/parser.h

# The IR with its analyses, transforms and printers, which libbrook links too.
noinst_LTLIBRARIES += brcc/libir.la
brcc_libir_la_CPPFLAGS = $(brcc_brcc_CPPFLAGS)
brcc_libir_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
brcc_libir_la_SOURCES =

brcc_libir_la_SOURCES += \
	brcc/base/arena.c brcc/base/arena.h \
	brcc/base/json.c brcc/base/json.h \
	brcc/base/list.c brcc/base/list.h \
	brcc/base/map.c brcc/base/map.h \
	brcc/base/scalar.c brcc/base/scalar.h \
	brcc/base/text.c brcc/base/text.h

brcc_libir_la_SOURCES += \
	brcc/ir/builder.c brcc/ir/builder.h \
	brcc/ir/dead_code.c \
	brcc/ir/evaluate.c \
	brcc/ir/fold.c brcc/ir/fold.h \
	brcc/ir/interpret.c brcc/ir/interpret.h \
	brcc/ir/ir.c brcc/ir/ir.h \
	brcc/ir/layout.c brcc/ir/layout.h \
	brcc/ir/ops.def \
	brcc/ir/read.c \
	brcc/ir/rewrite.c brcc/ir/rewrite.h \
	brcc/ir/text.h \
	brcc/ir/verify.c \
	brcc/ir/write.c

brcc_libir_la_SOURCES += \
	brcc/passes/counter.c brcc/passes/counter.h \
	brcc/passes/effort.c \
	brcc/passes/flatten.c \
	brcc/passes/hoist.c \
	brcc/passes/sharing.c \
	brcc/passes/unroll.c \
	brcc/passes/variance.c

brcc_libir_la_SOURCES += \
	brcc/schedule/accumulators.c brcc/schedule/accumulators.h \
	brcc/schedule/apart.c brcc/schedule/apart.h \
	brcc/schedule/bounds.c brcc/schedule/bounds.h \
	brcc/schedule/decide.c brcc/schedule/decide.h \
	brcc/schedule/dependence.c brcc/schedule/dependence.h \
	brcc/schedule/elements.c \
	brcc/schedule/flags.c brcc/schedule/flags.h \
	brcc/schedule/interior.c brcc/schedule/interior.h \
	brcc/schedule/jam.c brcc/schedule/jam.h \
	brcc/schedule/order.c brcc/schedule/order.h \
	brcc/schedule/partial.c brcc/schedule/partial.h \
	brcc/schedule/reducer.c brcc/schedule/reducer.h \
	brcc/schedule/scanner.c brcc/schedule/scanner.h \
	brcc/schedule/shaping.c brcc/schedule/shaping.h \
	brcc/schedule/signature.c brcc/schedule/signature.h \
	brcc/schedule/speculate.c brcc/schedule/speculate.h \
	brcc/schedule/sum.c brcc/schedule/sum.h \
	brcc/schedule/whole.c brcc/schedule/whole.h \
	brcc/schedule/widen.c brcc/schedule/widen.h

brcc_libir_la_SOURCES += \
	brcc/print/functions.c \
	brcc/print/opencl.c brcc/print/opencl.h \
	brcc/print/printer.c brcc/print/printer.h

opencl_texts += brcc/print/atomic.cl brcc/print/support.cl
$(brcc_libir_la_OBJECTS): | brcc/print/atomic.inc brcc/print/support.inc

brcc_brcc_SOURCES += \
	brcc/base/path.c brcc/base/path.h \
	brcc/base/spelling.c brcc/base/spelling.h

brcc_brcc_SOURCES += \
	brcc/source/align.c \
	brcc/source/command.c brcc/source/command.h \
	brcc/source/cpp.c brcc/source/cpp.h \
	brcc/source/data.c brcc/source/data.h \
	brcc/source/diagnostics.c brcc/source/diagnostics.h \
	brcc/source/file.c brcc/source/file.h \
	brcc/source/filter.c brcc/source/filter.h \
	brcc/source/interrupt.c brcc/source/interrupt.h \
	brcc/source/measure.c brcc/source/measure.h \
	brcc/source/preprocess.c \
	brcc/source/scanner.h brcc/source/scanner.l \
	brcc/source/scratch.c brcc/source/scratch.h \
	brcc/source/terminal.c brcc/source/terminal.h \
	brcc/source/token.h \
	brcc/source/unit.h

brcc_brcc_SOURCES += \
	brcc/syntax/node.c brcc/syntax/node.h \
	brcc/syntax/operators.def \
	brcc/syntax/outline.c brcc/syntax/outline.h \
	brcc/syntax/parse.c brcc/syntax/parse.h \
	brcc/syntax/parser.y \
	brcc/syntax/reader.c brcc/syntax/reader.h \
	brcc/syntax/si.c brcc/syntax/si.h \
	brcc/syntax/type.c brcc/syntax/type.h

brcc_brcc_SOURCES += \
	brcc/check/access.c \
	brcc/check/builtin.c brcc/check/builtin.h \
	brcc/check/builtins.def \
	brcc/check/call.c \
	brcc/check/check.c brcc/check/check.h \
	brcc/check/checker.h \
	brcc/check/constant.c \
	brcc/check/conversion.c \
	brcc/check/declaration.c \
	brcc/check/expression.c \
	brcc/check/hint.c \
	brcc/check/initializer.c \
	brcc/check/leaves.c brcc/check/leaves.h \
	brcc/check/printf.c \
	brcc/check/scope.c \
	brcc/check/signature.c \
	brcc/check/statement.c \
	brcc/check/tree.c brcc/check/tree.h \
	brcc/check/usage.c

brcc_brcc_SOURCES += \
	brcc/lower/arithmetic.c brcc/lower/arithmetic.h \
	brcc/lower/array.c \
	brcc/lower/atomic.c \
	brcc/lower/builtin.c \
	brcc/lower/call.c \
	brcc/lower/value_checks.c \
	brcc/lower/expression.c \
	brcc/lower/function.c \
	brcc/lower/large.c \
	brcc/lower/literal.c \
	brcc/lower/lower.c brcc/lower/lower.h \
	brcc/lower/lowering.h \
	brcc/lower/note.c \
	brcc/lower/overlay.c \
	brcc/lower/place.c \
	brcc/lower/push.c \
	brcc/lower/report.c \
	brcc/lower/signature.c \
	brcc/lower/slots.c \
	brcc/lower/statement.c \
	brcc/lower/weight.c \
	brcc/lower/watch.c

brcc_brcc_SOURCES += \
	brcc/passes/accesses.c brcc/passes/accesses.h \
	brcc/passes/accumulation.c \
	brcc/passes/affine.c brcc/passes/affine.h \
	brcc/passes/arguments.c \
	brcc/passes/associative.c \
	brcc/passes/atomise.c \
	brcc/passes/clashes.c \
	brcc/passes/contract.c \
	brcc/passes/ownership.c \
	brcc/passes/passes.h \
	brcc/passes/promote.c \
	brcc/passes/question.c brcc/passes/question.h \
	brcc/passes/reach.c \
	brcc/passes/reduction.h \
	brcc/passes/rereads.c \
	brcc/passes/skips.c \
	brcc/passes/sources.c \
	brcc/passes/stager.c brcc/passes/stager.h \
	brcc/passes/suspects.c brcc/passes/suspects.h \
	brcc/passes/terms.c \
	brcc/passes/updates.c brcc/passes/updates.h \
	brcc/passes/whole.c

brcc_brcc_SOURCES += \
	brcc/tiles/choose.c \
	brcc/tiles/gathers.c \
	brcc/tiles/inductions.c \
	brcc/tiles/masks.c \
	brcc/tiles/packing.c \
	brcc/tiles/routines.c \
	brcc/tiles/shape.c \
	brcc/tiles/split.c \
	brcc/tiles/tiles.h

brcc_brcc_SOURCES += \
	brcc/simd/channels.c \
	brcc/simd/inductions.c \
	brcc/simd/narrow.c \
	brcc/simd/predicate.c \
	brcc/simd/ramp.c brcc/simd/ramp.h \
	brcc/simd/runs.c \
	brcc/simd/simd.h \
	brcc/simd/spread.c \
	brcc/simd/steps.c brcc/simd/steps.h \
	brcc/simd/trips.c brcc/simd/trips.h

brcc_brcc_SOURCES += \
	brcc/emit/cpu.c \
	brcc/emit/descriptor.c \
	brcc/emit/emit.c brcc/emit/emit.h \
	brcc/emit/forms.h \
	brcc/emit/gang.c \
	brcc/emit/opencl.c \
	brcc/emit/pipeline.c brcc/emit/pipeline.h \
	brcc/emit/reducers.c \
	brcc/emit/reduction.c \
	brcc/emit/speed.c \
	brcc/emit/stages.h \
	brcc/emit/tiled.c brcc/emit/tiled.h \
	brcc/emit/tiles.c \
	brcc/emit/variants.c \
	brcc/emit/vector_access.h \
	brcc/emit/vector_loads.c \
	brcc/emit/vector_stores.c \
	brcc/emit/vectorise.c \
	brcc/emit/watched.c

brcc_brcc_SOURCES += \
	brcc/host/call.c \
	brcc/host/cxx.c \
	brcc/host/declaration.c \
	brcc/host/edit.c \
	brcc/host/expression.c \
	brcc/host/glue.c \
	brcc/host/guard.c brcc/host/guard.h \
	brcc/host/guard_macro.c \
	brcc/host/guard_name.c \
	brcc/host/old_dialect.c \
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
	brcc/host/stream.c

brcc_brcc_SOURCES += \
	brcc/driver/manifest.c brcc/driver/manifest.h \
	brcc/driver/build.c brcc/driver/build.h \
	brcc/driver/c_flags.c brcc/driver/c_flags.h \
	brcc/driver/installation.c brcc/driver/installation.h \
	brcc/driver/main.c \
	brcc/driver/make_rule.c brcc/driver/make_rule.h \
	brcc/driver/old_flags.c brcc/driver/old_flags.h \
	brcc/driver/options.c brcc/driver/options.h \
	brcc/driver/output.c brcc/driver/output.h \
	brcc/driver/translate.c brcc/driver/translate.h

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

# The kernel compiler, from the grammar to the generated code.
BUILT_SOURCES += brcc/syntax/parser.h

brcc_brcc_SOURCES += \
	brcc/syntax/ast.c \
	brcc/syntax/ast.h \
	brcc/syntax/operators.def \
	brcc/syntax/outline.c \
	brcc/syntax/outline.h \
	brcc/syntax/parse.c \
	brcc/syntax/parse.h \
	brcc/syntax/parser.y \
	brcc/syntax/reader.c \
	brcc/syntax/reader.h \
	brcc/syntax/si.c \
	brcc/syntax/si.h \
	brcc/syntax/type.c \
	brcc/syntax/type.h

brcc_brcc_SOURCES += \
	brcc/check/access.c \
	brcc/check/associative.c \
	brcc/check/builtin.c \
	brcc/check/builtin.h \
	brcc/check/builtins.def \
	brcc/check/call.c \
	brcc/check/check.c \
	brcc/check/check.h \
	brcc/check/checker.h \
	brcc/check/constant.c \
	brcc/check/conversion.c \
	brcc/check/declaration.c \
	brcc/check/expression.c \
	brcc/check/hint.c \
	brcc/check/initializer.c \
	brcc/check/report.c \
	brcc/check/scope.c \
	brcc/check/signature.c \
	brcc/check/statement.c \
	brcc/check/usage.c

brcc_brcc_SOURCES += \
	brcc/lower/arithmetic.c \
	brcc/lower/arithmetic.h \
	brcc/lower/array.c \
	brcc/lower/atomic.c \
	brcc/lower/builtin.c \
	brcc/lower/doubt.c \
	brcc/lower/expression.c \
	brcc/lower/lower.c \
	brcc/lower/lower.h \
	brcc/lower/lowering.h \
	brcc/lower/note.c \
	brcc/lower/place.c \
	brcc/lower/report.c \
	brcc/lower/slots.c \
	brcc/lower/statement.c \
	brcc/lower/watch.c

brcc_brcc_SOURCES += \
	brcc/ir/builder.c \
	brcc/ir/builder.h \
	brcc/ir/evaluate.c \
	brcc/ir/fold.c \
	brcc/ir/fold.h \
	brcc/ir/ir.c \
	brcc/ir/ir.h \
	brcc/ir/ops.def \
	brcc/ir/print.c \
	brcc/ir/verify.c

brcc_brcc_SOURCES += \
	brcc/passes/blocking.c \
	brcc/passes/blocking.h \
	brcc/passes/commutes.c \
	brcc/passes/contract.c \
	brcc/passes/counter.c \
	brcc/passes/counter.h \
	brcc/passes/dead_code.c \
	brcc/passes/effort.c \
	brcc/passes/hoist.c \
	brcc/passes/passes.h \
	brcc/passes/predicate.c \
	brcc/passes/rewrite.c \
	brcc/passes/rewrite.h \
	brcc/passes/runs.c \
	brcc/passes/sharing.c \
	brcc/passes/slices.c \
	brcc/passes/sums.c \
	brcc/passes/unroll.c \
	brcc/passes/variance.c \
	brcc/passes/whole.c

brcc_brcc_SOURCES += \
	brcc/emit/cpu.c \
	brcc/emit/descriptor.c \
	brcc/emit/emit.c \
	brcc/emit/emit.h \
	brcc/emit/forms.h \
	brcc/emit/opencl.c \
	brcc/emit/printer.c \
	brcc/emit/printer.h \
	brcc/emit/report.c \
	brcc/emit/watched.c

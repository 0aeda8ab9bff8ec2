opencl_texts += runtime/calls/counts.cl

runtime_libruntime_la_SOURCES += \
	runtime/calls/call.c \
	runtime/calls/calls.h \
	runtime/calls/compare.c \
	runtime/calls/convert.c \
	runtime/calls/copy.c \
	runtime/calls/cxx.c \
	runtime/calls/debug.c \
	runtime/calls/debug.h \
	runtime/calls/value_checks.c \
	runtime/calls/guarded.c \
	runtime/calls/held_views.c \
	runtime/calls/host_copy.c \
	runtime/calls/indexed_ops.c \
	runtime/calls/inquiry.c \
	runtime/calls/lanes.c \
	runtime/calls/operator.c \
	runtime/calls/operator.h \
	runtime/calls/places.c \
	runtime/calls/print.c \
	runtime/calls/probe.c \
	runtime/calls/range.c \
	runtime/calls/report.c \
	runtime/calls/scan.c \
	runtime/calls/scratch.c \
	runtime/calls/sort.c \
	runtime/calls/streams.c \
	runtime/calls/terms.c \
	runtime/calls/vout.c

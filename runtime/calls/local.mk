runtime_libruntime_la_SOURCES += \
	runtime/calls/call.c \
	runtime/calls/calls.h \
	runtime/calls/cxx.c \
	runtime/calls/held_views.c \
	runtime/calls/host_copy.c \
	runtime/calls/indexed_ops.c \
	runtime/calls/print.c \
	runtime/calls/range.c \
	runtime/calls/streams.c \
	runtime/calls/vout.c

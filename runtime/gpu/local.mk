if HAVE_OPENCL
runtime_libruntime_la_LIBADD += brcc/libir.la
runtime_libruntime_la_SOURCES += \
	runtime/gpu/atomics.c \
	runtime/gpu/batches.c \
	runtime/gpu/draft.c \
	runtime/gpu/draft.h \
	runtime/gpu/fuse.c \
	runtime/gpu/gpu.h \
	runtime/gpu/job.c \
	runtime/gpu/job.h \
	runtime/gpu/launch.c \
	runtime/gpu/map.c \
	runtime/gpu/map.h \
	runtime/gpu/move.c \
	runtime/gpu/programs.c \
	runtime/gpu/sums.c \
	runtime/gpu/tally.c \
	runtime/gpu/tally.h \
	runtime/gpu/widen.c
endif

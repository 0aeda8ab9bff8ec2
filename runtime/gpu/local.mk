if HAVE_OPENCL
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
	runtime/gpu/sharing.c \
	runtime/gpu/sharing.h \
	runtime/gpu/stage.c \
	runtime/gpu/sums.c \
	runtime/gpu/survey.c \
	runtime/gpu/survey.h \
	runtime/gpu/tally.c \
	runtime/gpu/tally.h \
	runtime/gpu/tile_choice.c \
	runtime/gpu/tile_choice.h \
	runtime/gpu/tile_cost.c \
	runtime/gpu/tile_cost.h \
	runtime/gpu/tiler.h \
	runtime/gpu/tiles.c \
	runtime/gpu/tiling.h \
	runtime/gpu/widen.c
endif

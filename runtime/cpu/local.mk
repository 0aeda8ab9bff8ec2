runtime_libruntime_la_SOURCES += \
	runtime/cpu/carry.c \
	runtime/cpu/carry.h \
	runtime/cpu/combine.c \
	runtime/cpu/combine.h \
	runtime/cpu/cpu.h \
	runtime/cpu/device.c \
	runtime/cpu/interior.c runtime/cpu/interior.h \
	runtime/cpu/map.c \
	runtime/cpu/maths.c \
	runtime/cpu/memory.c \
	runtime/cpu/pack.c \
	runtime/cpu/pack.h \
	runtime/cpu/push.c \
	runtime/cpu/reduce.c \
	runtime/cpu/reduce.h \
	runtime/cpu/reduce_items.c \
	runtime/cpu/reduce_rows.c \
	runtime/cpu/scan.c \
	runtime/cpu/scan_tile.c \
	runtime/cpu/scan_tile.h \
	runtime/cpu/short.c \
	runtime/cpu/sort.c \
	runtime/cpu/sort_loops.c \
	runtime/cpu/sort_loops.h \
	runtime/cpu/span.c \
	runtime/cpu/tally.c \
	runtime/cpu/tally.h \
	runtime/cpu/tile_maps.c \
	runtime/cpu/tile_plan.c \
	runtime/cpu/tiles.c \
	runtime/cpu/tiles.h \
	runtime/cpu/walk.c \
	runtime/cpu/walk.h \
	runtime/cpu/walk_plan.c

if HAVE_LIBMVEC
noinst_LTLIBRARIES += runtime/cpu/libavx2.la
runtime_cpu_libavx2_la_SOURCES = runtime/cpu/maths_avx2.c runtime/cpu/maths_avx2.h
runtime_cpu_libavx2_la_CPPFLAGS = $(runtime_libruntime_la_CPPFLAGS)
runtime_cpu_libavx2_la_CFLAGS = $(runtime_libruntime_la_CFLAGS) -mavx2
runtime_libruntime_la_LIBADD += runtime/cpu/libavx2.la
endif

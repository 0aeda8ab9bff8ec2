runtime_libruntime_la_SOURCES += \
	runtime/cpu/blocked.c \
	runtime/cpu/carry.c \
	runtime/cpu/carry.h \
	runtime/cpu/combine.c \
	runtime/cpu/combine.h \
	runtime/cpu/cpu.h \
	runtime/cpu/device.c \
	runtime/cpu/feed.c \
	runtime/cpu/feed.h \
	runtime/cpu/reduce.c \
	runtime/cpu/map.c \
	runtime/cpu/maths.c \
	runtime/cpu/memory.c \
	runtime/cpu/scan.c \
	runtime/cpu/scan_sums.c \
	runtime/cpu/scan_tile.c \
	runtime/cpu/scan_tile.h \
	runtime/cpu/short.c \
	runtime/cpu/sort.c \
	runtime/cpu/sort_loops.c \
	runtime/cpu/sort_loops.h \
	runtime/cpu/span.c \
	runtime/cpu/tally.c \
	runtime/cpu/tally.h \
	runtime/cpu/walk.c \
	runtime/cpu/walk.h \
	runtime/cpu/walk_plan.c

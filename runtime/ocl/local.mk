opencl_texts += \
	runtime/ocl/sort.cl \
	runtime/ocl/sort_tile.cl

if HAVE_OPENCL
runtime_libruntime_la_SOURCES += \
	runtime/ocl/build.c \
	runtime/ocl/device.c \
	runtime/ocl/driver.c \
	runtime/ocl/interop.c \
	runtime/ocl/launch.c \
	runtime/ocl/launch.h \
	runtime/ocl/memory.c \
	runtime/ocl/move.c \
	runtime/ocl/ocl.h \
	runtime/ocl/process.c \
	runtime/ocl/queue.c \
	runtime/ocl/select.c \
	runtime/ocl/sort.c \
	runtime/ocl/sort.h \
	runtime/ocl/sort_program.c \
	runtime/ocl/staging.c \
	runtime/ocl/watch.c
endif

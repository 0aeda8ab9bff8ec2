opencl_texts += \
	runtime/ocl/operands.cl \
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
	runtime/ocl/operands.c \
	runtime/ocl/operands.h \
	runtime/ocl/process.c \
	runtime/ocl/program.c \
	runtime/ocl/program.h \
	runtime/ocl/queue.c \
	runtime/ocl/select.c \
	runtime/ocl/sort.c \
	runtime/ocl/sort.h \
	runtime/ocl/source.c \
	runtime/ocl/spill.c \
	runtime/ocl/staging.c \
	runtime/ocl/watch.c
endif

# The unit tests link the convenience library, where the hidden symbols can still be reached.
noinst_LTLIBRARIES += runtime/libruntime.la
runtime_libruntime_la_CPPFLAGS = -I$(srcdir)/runtime -Iruntime -I$(srcdir)/include $(OPENCL_CFLAGS)
runtime_libruntime_la_CFLAGS = $(AM_CFLAGS) -pthread -fvisibility=hidden
runtime_libruntime_la_LIBADD = $(PRIVATE_LIBS) -lm
runtime_libruntime_la_SOURCES = \
	runtime/core/backend.h runtime/core/buffer.c runtime/core/buffer.h runtime/core/call.c \
	runtime/core/check.c runtime/core/device.c runtime/core/device.h runtime/core/error.c \
	runtime/core/error.h runtime/core/iterator.c runtime/core/record.h runtime/core/reduce.c \
	runtime/core/request.h runtime/core/resolve.c runtime/core/shape.c runtime/core/shape.h \
	runtime/core/stream.c runtime/core/stream.h runtime/core/transfer.c \
	runtime/cpu/combine.c runtime/cpu/combine.h runtime/cpu/cpu.h runtime/cpu/device.c \
	runtime/cpu/elements.c runtime/cpu/elements.h runtime/cpu/fold.c runtime/cpu/machine.c \
	runtime/cpu/machine.h runtime/cpu/map.c runtime/cpu/memory.c runtime/cpu/pool.c \
	runtime/cpu/pool.h runtime/cpu/span.c

# The OpenCL C files are embedded as lists of bytes.
opencl_texts = runtime/ocl/fold.cl runtime/ocl/map.cl runtime/ocl/operands.cl runtime/ocl/support.cl
EXTRA_DIST += $(opencl_texts)
CLEANFILES += $(opencl_texts:.cl=.inc)

runtime/ocl/%.inc: runtime/ocl/%.cl
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tu1 $< >$@.tmp && \
		$(SED) 's/[0-9][0-9]*/&,/g' $@.tmp >$@ && rm $@.tmp

if HAVE_OPENCL
runtime_libruntime_la_SOURCES += \
	runtime/ocl/device.c runtime/ocl/fold.c runtime/ocl/launch.c runtime/ocl/launch.h \
	runtime/ocl/map.c runtime/ocl/memory.c runtime/ocl/ocl.h runtime/ocl/program.c \
	runtime/ocl/program.h runtime/ocl/queue.c runtime/ocl/select.c runtime/ocl/source.c
BUILT_SOURCES += $(opencl_texts:.cl=.inc)
$(runtime_libruntime_la_OBJECTS): | $(opencl_texts:.cl=.inc)
endif

lib_LTLIBRARIES += runtime/libbrook.la
runtime_libbrook_la_SOURCES =
runtime_libbrook_la_LIBADD = runtime/libruntime.la
# The pool's threads and the exit handler outlive a dlclose, so the code must too.
runtime_libbrook_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete

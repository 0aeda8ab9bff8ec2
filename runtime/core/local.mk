runtime_libruntime_la_SOURCES += \
	runtime/core/backend.h \
	runtime/core/blocking.c \
	runtime/core/blocking.h \
	runtime/core/buffer.c \
	runtime/core/buffer.h \
	runtime/core/check.c \
	runtime/core/device.c \
	runtime/core/device.h \
	runtime/core/error.c \
	runtime/core/error.h \
	runtime/core/iterator.c \
	runtime/core/record.h \
	runtime/core/reduce.c \
	runtime/core/request.h \
	runtime/core/resolve.c \
	runtime/core/shape.c \
	runtime/core/shape.h \
	runtime/core/stream.c \
	runtime/core/stream.h \
	runtime/core/submit.c \
	runtime/core/transfer.c

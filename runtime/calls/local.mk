runtime_libruntime_la_SOURCES += \
	runtime/calls/call.c

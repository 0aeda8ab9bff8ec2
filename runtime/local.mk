# The unit tests link the convenience library, where the hidden symbols can still be reached.
noinst_LTLIBRARIES += runtime/libruntime.la
runtime_libruntime_la_CPPFLAGS = -I$(srcdir)/runtime -Iruntime -I$(srcdir)/include $(OPENCL_CFLAGS)
runtime_libruntime_la_CFLAGS = $(AM_CFLAGS) -pthread -fvisibility=hidden
runtime_libruntime_la_LIBADD = $(PRIVATE_LIBS) -lm
runtime_libruntime_la_SOURCES =

lib_LTLIBRARIES += runtime/libbrook.la
runtime_libbrook_la_SOURCES =
runtime_libbrook_la_LIBADD = runtime/libruntime.la
runtime_libbrook_la_LDFLAGS = -version-info 0:0:0

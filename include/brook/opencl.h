/* Sharing a queue and buffers between Brook and a program's own OpenCL code. */
#ifndef BROOK_OPENCL_H
#define BROOK_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <brook/brook.h>

/* Starts the runtime on an in-order queue, and so on its context and device, whatever the
 * environment says. It comes before the first stream. */
BRT_API void brt_use_queue(cl_command_queue);

/* The runtime's queue, or NULL if the runtime is the CPU. */
BRT_API cl_command_queue brt_queue(void);

/* A stream whose elements start a buffer of the queue's context. It retains the buffer. */
BRT_API brt_stream brt_wrap_buffer(brt_site, const char *name, brt_type, int rank,
                                   const long long *extents, cl_mem);

/* The buffer that holds a stream from now on. The caller gets no count on it. */
BRT_API cl_mem brt_buffer_of(brt_site, brt_stream);

#define streamWrapBuffer(T, buffer, ...)                                                           \
    brt_lay_out(                                                                                   \
        BRT_HERE,                                                                                  \
        brt_wrap_buffer(BRT_HERE, BRT_PLACE, BRT_TYPE_OF(T), BRT_NUMBERS(__VA_ARGS__), buffer),    \
        BRT_LAYOUT_OF(T))
#define streamBuffer(stream) brt_buffer_of(BRT_HERE, stream)

#endif

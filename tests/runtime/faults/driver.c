/* The driver's entry points: one for each call that the runtime makes. */
#include "driver.h"

#include "objects.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cl_icd_dispatch real, ours;
static cl_device_id device;
static int (*hook)(const char *call);

void driver_set_hook(int (*wanted)(const char *call))
{
    hook = wanted;
}

static cl_int fault(const char *call)
{
    return hook ? hook(call) : CL_SUCCESS;
}

static cl_int hold_event(cl_int status, cl_event *event)
{
    if (status == CL_SUCCESS && event)
        hold(*event);
    return status;
}

/* PoCL's basic device hangs if two threads give it commands at once. */
static pthread_mutex_t enqueuing = PTHREAD_MUTEX_INITIALIZER;

static cl_int end_enqueue(cl_int status, cl_event *event)
{
    pthread_mutex_unlock(&enqueuing);
    return hold_event(status, event);
}

#define LIST(...) __VA_ARGS__

/* A call that gives a status, and does `work` unless it is to fail. */
#define CALL(name, parameters, work)                                                               \
    static cl_int our_##name parameters                                                            \
    {                                                                                              \
        cl_int status = fault(#name);                                                              \
        return status != CL_SUCCESS ? status : (work);                                             \
    }

#define ENQUEUE(name, parameters, arguments)                                                       \
    CALL(name,                                                                                     \
         (cl_command_queue queue, LIST parameters, cl_uint waits, const cl_event *list,            \
          cl_event *event),                                                                        \
         (pthread_mutex_lock(&enqueuing),                                                          \
          end_enqueue(real.name(queue, LIST arguments, waits, list, event), event)))

/* A call that gives an object, which `work` makes. */
#define CREATE(Type, name, parameters, work)                                                       \
    static Type our_##name(LIST parameters, cl_int *result)                                        \
    {                                                                                              \
        cl_int status = fault(#name);                                                              \
        Type object = status == CL_SUCCESS ? (work) : NULL;                                        \
        if (result)                                                                                \
            *result = status;                                                                      \
        return object;                                                                             \
    }

#define COUNT(name, Type, change)                                                                  \
    static cl_int our_##name(Type object)                                                          \
    {                                                                                              \
        change(object);                                                                            \
        return real.name(object);                                                                  \
    }

/* A wait that fails still leaves no command running. */
#define WAIT(name, parameters, arguments)                                                          \
    static cl_int our_##name parameters                                                            \
    {                                                                                              \
        cl_int status = real.name arguments;                                                       \
        return status != CL_SUCCESS ? status : fault(#name);                                       \
    }

#define QUESTION cl_uint what, size_t size, void *answer, size_t *length
#define ASKED what, size, answer, length

static void lower(size_t *value, const char *name)
{
    if (*value > limit(name))
        *value = limit(name);
}

static cl_int describe_device(cl_device_id id, QUESTION)
{
    cl_int status = real.clGetDeviceInfo(id, ASKED);
    if (status != CL_SUCCESS || !answer)
        return status;
    if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE || what == CL_DEVICE_MAX_WORK_ITEM_SIZES)
        lower(answer, "LIMIT_GROUP");
    else if (what == CL_DEVICE_LOCAL_MEM_SIZE)
        lower(answer, "LIMIT_LOCAL");
    else if (what == CL_DEVICE_MAX_PARAMETER_SIZE)
        lower(answer, "LIMIT_ARGUMENTS");
    else if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
        lower(answer, "LIMIT_BUFFER");
    else if (what == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)answer = CL_FALSE;
    else if (what == CL_DEVICE_SINGLE_FP_CONFIG && getenv("LIMIT_PRECISION"))
        *(cl_device_fp_config *)answer &=
            ~(cl_device_fp_config)(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | CL_FP_FMA);
    else if (what == CL_DEVICE_DOUBLE_FP_CONFIG && getenv("LIMIT_PRECISION"))
        return CL_INVALID_VALUE;
    else if (what == CL_DEVICE_EXTENSIONS && getenv("LIMIT_PRECISION"))
        *(char *)answer = '\0';
    else if (what == CL_DEVICE_VERSION && getenv("LIMIT_VERSION"))
        snprintf(answer, size, "OpenCL %s Mock 22.3", getenv("LIMIT_VERSION"));
    else if (what == CL_DEVICE_OPENCL_C_VERSION && getenv("LIMIT_C_VERSION"))
        snprintf(answer, size, "OpenCL C %s ", getenv("LIMIT_C_VERSION"));
    return status;
}

static cl_int describe_kernel(cl_kernel kernel, cl_device_id id, QUESTION)
{
    cl_int status = real.clGetKernelWorkGroupInfo(kernel, id, ASKED);
    if (status == CL_SUCCESS && answer && what == CL_KERNEL_WORK_GROUP_SIZE) {
        lower(answer, "LIMIT_GROUP");
        lower(answer, "LIMIT_KERNEL_GROUP");
    }
    return status;
}

static cl_int describe_event(cl_event event, QUESTION)
{
    cl_int status = real.clGetEventInfo(event, ASKED);
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && getenv("LAUNCHES_FAIL"))
        *(cl_int *)answer = CL_OUT_OF_RESOURCES;
    return status;
}

static cl_int describe_program(cl_program program, QUESTION)
{
    const char *text = text_of(program);
    if (what == CL_PROGRAM_BINARY_SIZES)
        *(size_t *)answer = strlen(text) + 1;
    else if (what == CL_PROGRAM_BINARIES)
        memcpy(*(char **)answer, text, strlen(text) + 1);
    else
        return real.clGetProgramInfo(program, ASKED);
    return CL_SUCCESS;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    REQUIRE(size > 0 && size <= limit("LIMIT_BUFFER"));
    return hold(real.clCreateBuffer(context, flags, size, host, status));
}

static cl_int our_clBuildProgram(cl_program program, cl_uint count, const cl_device_id *ids,
                                 const char *options, void (*notify)(cl_program, void *),
                                 void *context)
{
    REQUIRE(count == 1 && ids && !notify && !context);
    REQUIRE(!getenv("LIMIT_PRECISION") || !strstr(options, "correctly-rounded"));
    cl_int status = fault("clBuildProgram");
    if (status == CL_OUT_OF_RESOURCES)
        return CL_BUILD_PROGRAM_FAILURE;
    return status != CL_SUCCESS ? status : build_once(program, options);
}

static cl_int our_clReleaseProgram(cl_program program)
{
    let_go(program);
    return CL_SUCCESS;
}

static void check_launch(cl_kernel kernel, cl_uint rank, const size_t *items, const size_t *group)
{
    cl_ulong local_bytes = 0;
    real.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                  &local_bytes, NULL);
    REQUIRE(rank == 1 && *items > 0 && *items % *group == 0);
    REQUIRE(*items <= limit("LIMIT_ITEMS"));
    REQUIRE(*group <= limit("LIMIT_GROUP") && *group <= limit("LIMIT_KERNEL_GROUP"));
    REQUIRE(local_bytes <= limit("LIMIT_LOCAL"));
    REQUIRE(count_argument_bytes(kernel) <= limit("LIMIT_ARGUMENTS"));
}

#define BOXES                                                                                      \
    const size_t *from, const size_t *to, const size_t *box, size_t y0, size_t z0, size_t y1,      \
        size_t z1
#define BOXED from, to, box, y0, z0, y1, z1

/* clang-format off */
CALL(clGetDeviceIDs,
     (cl_platform_id id, cl_device_type type, cl_uint most, cl_device_id *ids, cl_uint *n),
     real.clGetDeviceIDs(id, type, most, ids, n))
CALL(clGetDeviceInfo, (cl_device_id id, QUESTION), describe_device(id, ASKED))
CALL(clGetKernelWorkGroupInfo, (cl_kernel kernel, cl_device_id id, QUESTION),
     describe_kernel(kernel, id, ASKED))
CALL(clGetEventInfo, (cl_event event, QUESTION), describe_event(event, ASKED))
CALL(clGetProgramInfo, (cl_program program, QUESTION), describe_program(program, ASKED))
CALL(clGetProgramBuildInfo, (cl_program program, cl_device_id id, QUESTION),
     real.clGetProgramBuildInfo(program, id, ASKED))
CALL(clGetCommandQueueInfo, (cl_command_queue queue, QUESTION),
     real.clGetCommandQueueInfo(queue, ASKED))
CALL(clGetMemObjectInfo, (cl_mem memory, QUESTION), real.clGetMemObjectInfo(memory, ASKED))
CALL(clSetKernelArg, (cl_kernel kernel, cl_uint i, size_t size, const void *value),
     (note_argument(kernel, i, size, value), real.clSetKernelArg(kernel, i, size, value)))
CALL(clFlush, (cl_command_queue queue), real.clFlush(queue))
CALL(clEnqueueMarkerWithWaitList,
     (cl_command_queue queue, cl_uint waits, const cl_event *list, cl_event *event),
     hold_event(real.clEnqueueMarkerWithWaitList(queue, waits, list, event), event))

CREATE(cl_context, clCreateContext,
       (const cl_context_properties *properties, cl_uint n, const cl_device_id *ids,
        void (*notify)(const char *, const void *, size_t, void *), void *context),
       hold(real.clCreateContext(properties, n, ids, notify, context, &status)))
CREATE(cl_command_queue, clCreateCommandQueue,
       (cl_context context, cl_device_id id, cl_command_queue_properties properties),
       hold(real.clCreateCommandQueue(context, id, properties, &status)))
CREATE(cl_mem, clCreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *host),
       create_buffer(context, flags, size, host, &status))
CREATE(cl_program, clCreateProgramWithSource,
       (cl_context context, cl_uint n, const char **texts, const size_t *lengths),
       (REQUIRE(n == 1 && !lengths), hold(find_program(context, *texts, strlen(*texts)))))
CREATE(cl_program, clCreateProgramWithBinary,
       (cl_context context, cl_uint n, const cl_device_id *ids, const size_t *lengths,
        const unsigned char **texts, cl_int *statuses), /* NOLINT(*-non-const-parameter) */
       (REQUIRE(n == 1 && ids && !statuses),
        hold(find_program(context, (const char *)*texts, *lengths - 1))))
CREATE(cl_kernel, clCreateKernel, (cl_program program, const char *name),
       hold(real.clCreateKernel(program, name, &status)))
CREATE(void *, clEnqueueMapBuffer,
       (cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags, size_t at,
        size_t size, cl_uint waits, const cl_event *list, cl_event *event),
       real.clEnqueueMapBuffer(queue, memory, blocks, flags, at, size, waits, list, event, &status))

ENQUEUE(clEnqueueReadBuffer, (cl_mem memory, cl_bool blocks, size_t at, size_t size, void *host),
        (memory, blocks, at, size, host))
ENQUEUE(clEnqueueWriteBuffer,
        (cl_mem memory, cl_bool blocks, size_t at, size_t size, const void *host),
        (memory, blocks, at, size, host))
ENQUEUE(clEnqueueCopyBuffer, (cl_mem source, cl_mem target, size_t from, size_t to, size_t size),
        (source, target, from, to, size))
ENQUEUE(clEnqueueReadBufferRect, (cl_mem memory, cl_bool blocks, BOXES, void *host),
        (memory, blocks, BOXED, host))
ENQUEUE(clEnqueueWriteBufferRect, (cl_mem memory, cl_bool blocks, BOXES, const void *host),
        (memory, blocks, BOXED, host))
ENQUEUE(clEnqueueCopyBufferRect, (cl_mem source, cl_mem target, BOXES), (source, target, BOXED))
ENQUEUE(clEnqueueFillBuffer,
        (cl_mem memory, const void *pattern, size_t period, size_t at, size_t size),
        (memory, pattern, period, at, size))
ENQUEUE(clEnqueueNDRangeKernel,
        (cl_kernel kernel, cl_uint rank, const size_t *at, const size_t *items,
         const size_t *group),
        ((check_launch(kernel, rank, items, group), kernel), rank, at, items, group))

WAIT(clFinish, (cl_command_queue queue), (queue))
WAIT(clWaitForEvents, (cl_uint n, const cl_event *events), (n, events))

COUNT(clRetainContext, cl_context, hold)
COUNT(clRetainCommandQueue, cl_command_queue, hold)
COUNT(clRetainMemObject, cl_mem, hold)
COUNT(clReleaseContext, cl_context, let_go)
COUNT(clReleaseMemObject, cl_mem, let_go)
COUNT(clReleaseKernel, cl_kernel, let_go)
COUNT(clReleaseEvent, cl_event, let_go)

#define CALLS(X)                                                                                   \
    X(clGetDeviceIDs) X(clGetDeviceInfo) X(clGetKernelWorkGroupInfo) X(clGetProgramInfo)           \
    X(clGetProgramBuildInfo) X(clGetMemObjectInfo) X(clSetKernelArg) X(clFlush)                    \
    X(clEnqueueMarkerWithWaitList) X(clCreateContext) X(clCreateCommandQueue) X(clCreateBuffer)    \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram) X(clCreateKernel)  \
    X(clEnqueueMapBuffer) X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer)    \
    X(clEnqueueReadBufferRect) X(clEnqueueWriteBufferRect) X(clEnqueueCopyBufferRect)              \
    X(clEnqueueFillBuffer) X(clEnqueueNDRangeKernel) X(clFinish) X(clWaitForEvents)                \
    X(clRetainContext) X(clRetainCommandQueue) X(clRetainMemObject) X(clReleaseContext)            \
    X(clReleaseMemObject) X(clReleaseProgram) X(clReleaseKernel) X(clReleaseEvent)                 \
    X(clGetCommandQueueInfo) X(clGetEventInfo)
/* clang-format on */

static cl_platform_id take_over_platform(void)
{
    const char *path = getenv("REAL_DRIVER");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    REQUIRE(library);
    void *(*find_real)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
    clIcdGetPlatformIDsKHR_fn list_real = find_real("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    REQUIRE(list_real(1, &platform, NULL) == CL_SUCCESS);
    memcpy(&real, *(void **)platform, offsetof(cl_icd_dispatch, clCreateFromGLTexture));
    ours = real;
#define INSTALL(name) ours.name = our_##name;
    CALLS(INSTALL)
    REQUIRE(real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    adopt(device);
    return adopt(platform);
}

static cl_int list_platforms(cl_uint most, cl_platform_id *platforms, cl_uint *count)
{
    static cl_platform_id platform;
    if (!platform)
        platform = take_over_platform();
    if (most > 0)
        *platforms = platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int describe_platform(cl_platform_id id, QUESTION)
{
    return real.clGetPlatformInfo(id, ASKED);
}

/* Where the loader starts. */
void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return list_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? describe_platform : NULL;
}

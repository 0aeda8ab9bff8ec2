/* Opens an OpenCL device: learns its limits, and creates or shares one in-order queue. */
#include "ocl/ocl.h"

#include "core/device.h"
#include "core/machine.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void forked(brt_device *device)
{
    ((brt_ocl *)device)->forked = true;
}

static bool can_fuse(const brt_record *record)
{
    brt_ocl *ocl = (brt_ocl *)record->device;
    brt_error ignored;
    if (!brt_gpu_may_fuse(record) || !brt_ocl_enter(ocl, &ignored))
        return false;
    bool builds = brt_is_reduction(record->kernel) ? brt_gpu_builds_reduction(record)
                  : record->pushing                ? brt_gpu_builds_pushes(record)
                                                   : brt_gpu_builds_map(record);
    return brt_ocl_unlock(ocl, builds);
}

static const brt_backend backend = {
    .name = "ocl",
    .builds_kernels = true,
    .allocate = brt_ocl_allocate,
    .release = brt_ocl_release,
    .upload = brt_ocl_upload,
    .download = brt_ocl_download,
    .copy = brt_ocl_copy,
    .fill = brt_ocl_fill,
    .can_fuse = can_fuse,
    .map = brt_gpu_map,
    .reduce = brt_gpu_reduce,
    .scan = brt_gpu_scan,
    .push = brt_gpu_push,
    .sort = brt_ocl_sort,
    .finish = brt_ocl_finish,
    .forked = forked,
};

#define QUERY(name, result)                                                                        \
    brt_ocl_check(clGetDeviceInfo(id, name, sizeof(result), &(result), NULL), "asking " #name,     \
                  error)

/* A driver that runs on the CPU may keep all of a group's private memory on the stack of one of its
 * threads, and does not check that it fits. */
static size_t private_limit(cl_device_type type)
{
    return type & CL_DEVICE_TYPE_CPU ? brt_default_stack_bytes() / 2 : SIZE_MAX;
}

static bool learn_atomics(brt_gpu_limits *limits, cl_device_id id, brt_error *error)
{
    enum { COMPUTE_CAPABILITY_MAJOR_NV = 0x4000, PASCAL = 6 };
    char extensions[1 << 14];
    if (!QUERY(CL_DEVICE_EXTENSIONS, extensions))
        return false;
    cl_uint generation = 0;
    if (strstr(extensions, "cl_nv_device_attribute_query") &&
        !QUERY(COMPUTE_CAPABILITY_MAJOR_NV, generation))
        return false;
    limits->has_long_atomics = strstr(extensions, "cl_khr_int64_base_atomics");
    limits->adds_doubles = generation >= PASCAL;
    limits->groups_may_wait = generation >= PASCAL; /* as NVIDIA's own libraries count on */
    return true;
}

bool brt_ocl_learn_limits(brt_gpu_limits *limits, cl_device_id id, brt_error *error)
{
    size_t group, items[16], argument_bytes;
    cl_ulong local_bytes, buffer_bytes, memory_bytes;
    cl_bool shares_memory;
    cl_uint compute_units;
    cl_device_type type;
    cl_device_fp_config floats, doubles;
    if (!QUERY(CL_DEVICE_DOUBLE_FP_CONFIG, doubles))
        doubles = 0; /* some drivers without them refuse the question */
    if (!QUERY(CL_DEVICE_TYPE, type) || !QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, group) ||
        !QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, items) ||
        !QUERY(CL_DEVICE_LOCAL_MEM_SIZE, local_bytes) ||
        !QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, buffer_bytes) ||
        !QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, memory_bytes) ||
        !QUERY(CL_DEVICE_MAX_PARAMETER_SIZE, argument_bytes) ||
        !QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, compute_units) ||
        !QUERY(CL_DEVICE_SINGLE_FP_CONFIG, floats))
        return false;
    *limits = (brt_gpu_limits){
        .group = brt_min(group, items[0]),
        .local_bytes = (size_t)local_bytes,
        .buffer_bytes = buffer_bytes < SIZE_MAX ? (size_t)buffer_bytes : SIZE_MAX,
        .memory_bytes = memory_bytes < SIZE_MAX ? (size_t)memory_bytes : SIZE_MAX,
        .argument_bytes = argument_bytes,
        .private_bytes = private_limit(type),
        .launch_items = (size_t)1 << 31, /* ROCm and 32-bit devices take fewer than 2^32 */
        .compute_units = compute_units,
        .shares_memory = QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, shares_memory) && shares_memory,
        .has_doubles = doubles != 0,
        .fuses_floats = floats & CL_FP_FMA,
        .fuses_doubles = doubles & CL_FP_FMA,
        .rounds_correctly = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
    };
    return learn_atomics(limits, id, error);
}

static void learn_identity(brt_ocl *ocl)
{
    char version[256] = "", driver[256] = "";
    clGetDeviceInfo(ocl->id, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    clGetDeviceInfo(ocl->id, CL_DRIVER_VERSION, sizeof driver - 1, driver, NULL);
    brt_ocl_name(ocl->id, ocl->gpu.name, sizeof ocl->gpu.name);
    ocl->gpu.limits.cuts_loops = strstr(ocl->gpu.name, "llvmpipe");
    snprintf(ocl->gpu.device.identity, BRT_IDENTITY_SIZE, "%s\n%s\n%s", ocl->gpu.name, version,
             driver);
}

static bool create_queue(void *context, brt_error *error)
{
    brt_ocl *ocl = context;
    if (!brt_ocl_select(&ocl->id, error) || !brt_ocl_learn_limits(&ocl->gpu.limits, ocl->id, error))
        return false;
    cl_device_id id = ocl->id;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, 0, 0};
    if (!QUERY(CL_DEVICE_PLATFORM, properties[1]))
        return false;
    cl_int status;
    ocl->context = clCreateContext(properties, 1, &ocl->id, NULL, NULL, &status);
    if (!brt_ocl_check(status, "creating a context", error))
        return false;
    ocl->queue = clCreateCommandQueue(ocl->context, ocl->id, 0, &status);
    if (status != CL_SUCCESS)
        clReleaseContext(ocl->context);
    return brt_ocl_check(status, "creating a queue", error);
}

static bool share_queue(brt_ocl *ocl, cl_command_queue queue, brt_error *error)
{
    cl_command_queue_properties properties;
    cl_int status =
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (status == CL_SUCCESS)
        status =
            clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &ocl->context, NULL);
    if (status == CL_SUCCESS)
        status =
            clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &ocl->id, NULL);
    if (!brt_ocl_check(status, "asking about the queue", error))
        return false;
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return BRT_FAIL(error, "the queue must run its commands in order");
    if (!brt_ocl_check_fitness(ocl->id, error) ||
        !brt_ocl_learn_limits(&ocl->gpu.limits, ocl->id, error))
        return false;
    clRetainContext(ocl->context);
    clRetainCommandQueue(ocl->queue = queue);
    return true;
}

brt_device *brt_ocl_open(void *queue, brt_error *error)
{
    brt_ocl *ocl = calloc(1, sizeof *ocl);
    if (!ocl) {
        brt_describe(error, "out of memory");
        return NULL;
    }
    int threads;
    bool opened =
        brt_device_init(&ocl->gpu.device, &backend, error) && brt_choose_threads(&threads, error) &&
        (queue ? share_queue(ocl, queue, error) : brt_ocl_contain(create_queue, ocl, error));
    if (!opened) {
        free(ocl);
        return NULL;
    }
    ocl->gpu.driver = &brt_ocl_driver;
    learn_identity(ocl);
    brt_ocl_init_buffer_pool(ocl);
    brt_staging_init(&ocl->staging, threads);
    pthread_mutex_init(&ocl->lock, NULL);
    pthread_mutex_init(&ocl->watch.lock, NULL);
    return &ocl->gpu.device;
}

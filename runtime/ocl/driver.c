/* OpenCL as the driver of the GPU layer: prints, builds and queues its whole kernels. */
#include "ocl/launch.h"
#include "print/opencl.h"

#include <stdlib.h>

static const char entry_name[] = "job";

static bool enter(brt_gpu *gpu, brt_error *error)
{
    return brt_ocl_enter((brt_ocl *)gpu, error);
}

static bool leave(brt_gpu *gpu, bool succeeded, brt_error *error)
{
    return brt_ocl_leave((brt_ocl *)gpu, succeeded, error);
}

static bool unlock(brt_gpu *gpu, bool succeeded)
{
    return brt_ocl_unlock((brt_ocl *)gpu, succeeded);
}

static void print(Text *text, const Kernel *whole, const Signature *signature)
{
    print_opencl_support(text, ir_uses_atomics(whole));
    print_opencl_kernel(text, whole, signature, entry_name);
}

/* Queued launches hold their own counts on the kernel. */
static void release(void *handle)
{
    brt_entry *entry = handle;
    if (entry->kernel)
        clReleaseKernel(entry->kernel);
    free(entry);
}

static bool build(brt_gpu *gpu, const char *source, brt_gpu_code *code, brt_error *error)
{
    brt_ocl *ocl = (brt_ocl *)gpu;
    brt_entry *entry = code->handle = calloc(1, sizeof *entry);
    if (!entry)
        return BRT_FAIL(error, "out of memory");
    cl_program program = brt_ocl_build(ocl, source, error);
    bool is_built =
        program && brt_ocl_create_kernel(ocl, program, entry_name, &entry->kernel, code, error);
    if (program)
        clReleaseProgram(program);
    if (!is_built)
        release(entry);
    return is_built;
}

static bool dispatch(brt_gpu *gpu, const brt_dispatch *given, brt_error *error)
{
    brt_launch launch = {.entry = given->handle};
    for (int i = 0; i < given->buffer_count; i++)
        brt_pass_memory(&launch, given->buffers[i]);
    if (given->argument_bytes)
        brt_pass_value(&launch, given->argument_bytes, given->arguments);
    return brt_launch_queue((brt_ocl *)gpu, &launch, given, error);
}

const brt_gpu_driver brt_ocl_driver = {
    .enter = enter,
    .leave = leave,
    .unlock = unlock,
    .contain = brt_ocl_contain,
    .print = print,
    .build = build,
    .release = release,
    .dispatch = dispatch,
    .copy = brt_ocl_queue_copy,
    .download = brt_ocl_download,
};

/* Turns OpenCL C into a built program, by way of the cache of binaries on disk. */
#include "ocl/ocl.h"

#include <stdio.h>
#include <stdlib.h>

static void describe_failure(const brt_ocl *ocl, cl_program program, brt_error *error)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, ocl->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, ocl->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    brt_describe(error, "%s cannot build it:\n%s", ocl->gpu.name, log ? log : "");
    free(log);
}

static cl_program build_source(brt_ocl *ocl, const char *source, const char *options,
                               brt_error *error)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(ocl->context, 1, &source, NULL, &status);
    if (!brt_ocl_check(status, "creating a program", error))
        return NULL;
    do
        status = clBuildProgram(program, 1, &ocl->id, options, NULL, NULL);
    while (brt_ocl_make_room(ocl, status));
    if (brt_ocl_check(status, "building a program", error))
        return program;
    if (status == CL_BUILD_PROGRAM_FAILURE)
        describe_failure(ocl, program, error);
    clReleaseProgram(program);
    return NULL;
}

/* NULL if there is no binary, or the driver refuses it. */
static cl_program load_binary(const brt_ocl *ocl, const char *key, const char *options)
{
    size_t size;
    unsigned char *binary = brt_cache_load(&ocl->gpu.device.cache, key, &size);
    if (!binary)
        return NULL;
    cl_program program = clCreateProgramWithBinary(ocl->context, 1, &ocl->id, &size,
                                                   &(const unsigned char *){binary}, NULL, NULL);
    free(binary);
    if (!program || clBuildProgram(program, 1, &ocl->id, options, NULL, NULL) == CL_SUCCESS)
        return program;
    clReleaseProgram(program);
    return NULL;
}

/* A caller's context with several devices has several sizes, so the first question fails. */
static void store_binary(const brt_ocl *ocl, const char *key, cl_program program)
{
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS)
        return;
    unsigned char *binary = size > 0 ? malloc(size) : NULL;
    if (binary &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        brt_cache_store(&ocl->gpu.device.cache, key, binary, size);
    free(binary);
}

/* Some drivers print their warnings on stderr. */
brt_ocl_options brt_ocl_options_for(const brt_gpu_limits *limits)
{
    brt_ocl_options options;
    snprintf(
        options.text, sizeof options.text,
        "-w -DBRT_FUSES_f32=%d -DBRT_FUSES_f64=%d -DBRT_ADDS_DOUBLES=%d -DBRT_ROUNDS_CORRECTLY=%s",
        limits->fuses_floats, limits->fuses_doubles, limits->adds_doubles,
        limits->rounds_correctly ? "1 -cl-fp32-correctly-rounded-divide-sqrt" : "0");
    return options;
}

cl_program brt_ocl_build(brt_ocl *ocl, const char *source, brt_error *error)
{
    const brt_ocl_options chosen = brt_ocl_options_for(&ocl->gpu.limits);
    const char *options = chosen.text;
    char *key;
    if (asprintf(&key, "program\n%s\n%s\n%s", ocl->gpu.device.identity, options, source) < 0)
        return build_source(ocl, source, options, error);
    cl_program program = load_binary(ocl, key, options);
    if (!program) {
        program = build_source(ocl, source, options, error);
        if (program &&
            brt_cache_is_writable(&ocl->gpu.device.cache)) /* PoCL compiles again for it */
            store_binary(ocl, key, program);
    }
    free(key);
    return program;
}

#define QUERY(name, result)                                                                        \
    clGetKernelWorkGroupInfo(*kernel, ocl->id, name, sizeof(result), &(result), NULL)

bool brt_ocl_create_kernel(brt_ocl *ocl, cl_program program, const char *name, cl_kernel *kernel,
                           brt_gpu_code *code, brt_error *error)
{
    cl_int status;
    cl_ulong local_bytes = 0;
    do
        *kernel = clCreateKernel(program, name, &status);
    while (brt_ocl_make_room(ocl, status));
    if (status == CL_SUCCESS)
        status = QUERY(CL_KERNEL_WORK_GROUP_SIZE, code->most_items);
    if (status == CL_SUCCESS)
        status = QUERY(CL_KERNEL_LOCAL_MEM_SIZE, local_bytes);
    code->local_bytes = (size_t)local_bytes;
    return brt_ocl_check(status, "creating a kernel", error);
}

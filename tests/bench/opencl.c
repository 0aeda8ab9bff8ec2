/* The peer of a tiny call: a bare OpenCL launch, whose arguments are set only once. It runs on the
 * first GPU, or else on the first device. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

enum { MAX_PLATFORMS = 16 };

static const char *source =
    "kernel void saxpy(float alpha, global float *x, global float *y, global float *result)"
    "{ size_t i = get_global_id(0); result[i] = alpha * x[i] + y[i]; }";

static cl_command_queue queue;

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(1);
    }
}

static cl_device_id find_device(cl_device_type type)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    cl_device_id device;
    check(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS)
            return device;
    return type == CL_DEVICE_TYPE_ALL ? NULL : find_device(CL_DEVICE_TYPE_ALL);
}

/* A creation that fails gives a null object, which the next checked call refuses. */
static void run_tiny(const Task *task)
{
    cl_device_id device = find_device(CL_DEVICE_TYPE_GPU);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "saxpy", NULL);

    size_t items = task->n, bytes = items * sizeof(float);
    const float alpha = ALPHA, *arrays[] = {task->a, task->b, task->out};
    cl_mem buffers[3];
    check(clSetKernelArg(kernel, 0, sizeof alpha, &alpha));
    for (int i = 0; i < 3; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, (void *)arrays[i], NULL);
        check(clSetKernelArg(kernel, 1 + i, sizeof(cl_mem), &buffers[i]));
    }
    while (keep_timing())
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, bytes, task->out, 0, NULL, NULL));
}

void wait_for_work(void)
{
    check(clFinish(queue));
}

const Entry entries[] = {
    {"tiny", "OpenCL", run_tiny},
    {NULL},
};

/* Prints the targets that this machine can run. It asks the CPU and OpenCL directly: a runtime that
 * overlooks one of them must fail its tests, not skip them. */
#include <stdbool.h>
#include <stdio.h>

#ifdef HAVE_OPENCL
#include <CL/cl.h>
#endif

static bool has_opencl_device(void)
{
#ifdef HAVE_OPENCL
    enum { MAX_PLATFORMS = 16 };
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return false;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            return true;
    }
#endif
    return false;
}

int main(void)
{
    printf("scalar baseline");
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        printf(" avx2");
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        printf(" avx512");
#endif
    puts(has_opencl_device() ? " ocl" : "");
    return 0;
}

/* Prints the targets that this machine can run. It asks the CPU and OpenCL directly: a runtime that
 * overlooks one of them must fail its tests, not skip them. With an argument, it instead
 * succeeds if an OpenCL device lacks doubles. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#ifdef HAVE_OPENCL
#include <CL/cl.h>
#endif

static bool has_opencl_device, lacks_doubles;

#ifdef HAVE_OPENCL
static void examine(cl_device_id device)
{
    char version[256] = "";
    cl_device_fp_config doubles = 0;
    clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_VERSION, sizeof version - 1, version, NULL);
    clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    if (strcmp(version, "OpenCL C 1.2") < 0)
        return;
    has_opencl_device = true;
    lacks_doubles |= !doubles;
}
#endif

static void examine_platforms(void)
{
#ifdef HAVE_OPENCL
    enum { MAX_PLATFORMS = 16 };
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            examine(device);
    }
#endif
}

int main(int count, char **words)
{
    (void)words;
    examine_platforms();
    if (count > 1)
        return !lacks_doubles;
    printf("scalar baseline");
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        printf(" avx2");
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        printf(" avx512");
#endif
    puts(has_opencl_device ? " ocl" : "");
    return 0;
}

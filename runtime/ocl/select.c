/* Chooses among the devices of all platforms, which are numbered from 0 in the loader's order. */
#include "ocl/ocl.h"

#include "core/setting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 256, LONGEST_NAME = 256 };

/* A loader without platforms and a platform without devices both answer with an error. */
static size_t list_devices(cl_device_id devices[MOST_DEVICES])
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0, found;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < brt_min(platform_count, MOST_PLATFORMS) && count < MOST_DEVICES; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, (cl_uint)(MOST_DEVICES - count),
                           devices + count, &found) == CL_SUCCESS)
            count = brt_min(count + found, MOST_DEVICES);
    return count;
}

void brt_ocl_name(cl_device_id device, char *name, size_t size)
{
    if (clGetDeviceInfo(device, CL_DEVICE_NAME, size, name, NULL) != CL_SUCCESS)
        snprintf(name, size, "unnamed");
}

static size_t find_default(const cl_device_id *devices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        cl_device_type type;
        if (clGetDeviceInfo(devices[i], CL_DEVICE_TYPE, sizeof type, &type, NULL) == CL_SUCCESS &&
            type & CL_DEVICE_TYPE_GPU)
            return i;
    }
    return 0;
}

/* Returns `count` if none matches. A long number, such as 4090, is part of a name. */
static size_t find_wanted(const cl_device_id *devices, size_t count, const char *wanted)
{
    size_t digits = strspn(wanted, "0123456789");
    if (digits <= 2 && wanted[digits] == '\0')
        return brt_min(strtoul(wanted, NULL, 10), count);
    for (size_t i = 0; i < count; i++) {
        char name[LONGEST_NAME];
        brt_ocl_name(devices[i], name, sizeof name);
        if (strcasestr(name, wanted))
            return i;
    }
    return count;
}

static bool reject(const cl_device_id *devices, size_t count, const char *wanted, brt_error *error)
{
    char list[2048];
    size_t used = 0;
    for (size_t i = 0; i < count && used < sizeof list; i++) {
        char name[LONGEST_NAME];
        brt_ocl_name(devices[i], name, sizeof name);
        used +=
            (size_t)snprintf(list + used, sizeof list - used, "%s%zu (%s)", i ? ", " : "", i, name);
    }
    return BRT_FAIL(error, "no OpenCL device matches BRT_DEVICE '%s'; the devices are %s", wanted,
                    list);
}

bool brt_ocl_select(cl_device_id *device, brt_error *error)
{
    cl_device_id devices[MOST_DEVICES];
    size_t count = list_devices(devices);
    if (count == 0)
        return BRT_FAIL(error, "there is no OpenCL device; install your GPU's OpenCL driver or "
                               "PoCL, or set BRT_RUNTIME=cpu");
    const char *wanted = brt_setting("BRT_DEVICE");
    size_t index = wanted ? find_wanted(devices, count, wanted) : find_default(devices, count);
    if (index == count)
        return reject(devices, count, wanted, error);
    *device = devices[index];
    return true;
}

static void print_device(cl_device_id device)
{
    char name[LONGEST_NAME], platform_name[LONGEST_NAME] = "unnamed platform";
    cl_platform_id platform;
    cl_device_type type = 0;
    cl_ulong bytes = 0;
    cl_device_fp_config doubles = 0;
    brt_ocl_name(device, name, sizeof name);
    if (clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) ==
        CL_SUCCESS)
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    const char *kind = type & CL_DEVICE_TYPE_GPU   ? "GPU"
                       : type & CL_DEVICE_TYPE_CPU ? "CPU"
                                                   : "accelerator";
    printf("    %s\n    %s, %llu MiB, %s doubles, on %s\n", name, kind,
           (unsigned long long)bytes >> 20, doubles ? "with" : "without", platform_name);
}

void brt_ocl_print_choices(void)
{
    cl_device_id devices[MOST_DEVICES];
    size_t count = list_devices(devices), chosen = find_default(devices, count);
    if (count == 0)
        puts("  There is no OpenCL device. Install the driver for yours:\n"
             "    an NVIDIA GPU  NVIDIA's driver, which includes OpenCL\n"
             "    an AMD GPU     ROCm's OpenCL runtime, or Mesa's (mesa-opencl-icd)\n"
             "    an Intel GPU   Intel's compute runtime (intel-opencl-icd)\n"
             "    the CPU        PoCL (pocl-opencl-icd)\n"
             "  In brackets are the packages of Debian and Ubuntu.");
    for (size_t i = 0; i < count; i++) {
        printf("  BRT_DEVICE=%zu%s\n", i, i == chosen ? " (default)" : "");
        print_device(devices[i]);
    }
}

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

/* The answer is such as "OpenCL 1.1 Mesa" or "OpenCL C 1.2". Version 1.0 refuses the second. */
static bool is_too_old(cl_device_id device, cl_device_info question)
{
    char text[LONGEST_NAME] = "";
    clGetDeviceInfo(device, question, sizeof text - 1, text, NULL);
    const char *version = strpbrk(text, "0123456789");
    return version && strverscmp(version, "1.2") < 0;
}

static bool denies(cl_device_id device, cl_device_info question)
{
    cl_bool answer;
    return clGetDeviceInfo(device, question, sizeof answer, &answer, NULL) == CL_SUCCESS && !answer;
}

/* Only the embedded profile may lack these. */
static bool lacks_basic_arithmetic(cl_device_id device)
{
    const cl_device_fp_config needed = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    cl_device_fp_config floats = needed;
    clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL);
    return (floats & needed) != needed;
}

/* Why kernels cannot run on the device, or NULL. */
static const char *find_flaw(cl_device_id device)
{
    if (is_too_old(device, CL_DEVICE_VERSION) || is_too_old(device, CL_DEVICE_OPENCL_C_VERSION))
        return "its driver is older than OpenCL 1.2";
    if (denies(device, CL_DEVICE_AVAILABLE))
        return "it is not available";
    if (denies(device, CL_DEVICE_COMPILER_AVAILABLE))
        return "its driver has no compiler";
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && denies(device, CL_DEVICE_ENDIAN_LITTLE))
        return "its byte order is not the host's";
    return lacks_basic_arithmetic(device) ? "its floats lack infinities or rounding to nearest"
                                          : NULL;
}

bool brt_ocl_check_fitness(cl_device_id device, brt_error *error)
{
    const char *flaw = find_flaw(device);
    if (!flaw)
        return true;
    char name[LONGEST_NAME];
    brt_ocl_name(device, name, sizeof name);
    return BRT_FAIL(error, "cannot use %s: %s; `brcc --devices` lists the choices", name, flaw);
}

static bool is_gpu(cl_device_id device)
{
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_GPU;
}

/* If every device has a flaw, this is the first. */
static size_t find_default(const cl_device_id *devices, size_t count)
{
    size_t first_fit = count;
    for (size_t i = 0; i < count; i++) {
        if (find_flaw(devices[i]))
            continue;
        if (is_gpu(devices[i]))
            return i;
        first_fit = brt_min(first_fit, i);
    }
    return first_fit < count ? first_fit : 0;
}

/* Returns `count` if none matches. A long number, such as 4090, is part of a name. Two drivers
 * may offer one GPU, so a match with a flaw comes last. */
static size_t find_wanted(const cl_device_id *devices, size_t count, const char *wanted)
{
    size_t digits = strspn(wanted, "0123456789");
    if (digits <= 2 && wanted[digits] == '\0')
        return brt_min(strtoul(wanted, NULL, 10), count);
    size_t first_match = count;
    for (size_t i = 0; i < count; i++) {
        char name[LONGEST_NAME];
        brt_ocl_name(devices[i], name, sizeof name);
        if (!strcasestr(name, wanted))
            continue;
        if (!find_flaw(devices[i]))
            return i;
        first_match = brt_min(first_match, i);
    }
    return first_match;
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
    return brt_ocl_check_fitness(*device, error);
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
    for (size_t i = 0; i < count; i++) {
        const char *flaw = find_flaw(devices[i]);
        if (flaw)
            printf("  BRT_DEVICE=%zu (cannot be used: %s)\n", i, flaw);
        else
            printf("  BRT_DEVICE=%zu%s\n", i, i == chosen ? " (default)" : "");
        print_device(devices[i]);
    }
    if (count == 0 || find_flaw(devices[chosen]))
        puts("  There is no OpenCL device to use. Install the driver for yours:\n"
             "    an NVIDIA GPU  NVIDIA's driver, which includes OpenCL\n"
             "    an AMD GPU     ROCm's OpenCL runtime, or Mesa's (mesa-opencl-icd, from 23.1)\n"
             "                   with RUSTICL_ENABLE=radeonsi\n"
             "    an Intel GPU   Intel's compute runtime (intel-opencl-icd)\n"
             "    the CPU        PoCL (pocl-opencl-icd)\n"
             "  In brackets are the packages of Debian and Ubuntu.");
}

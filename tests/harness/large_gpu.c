/* With this in LD_PRELOAD, PoCL's device claims the properties of a large GPU, NVIDIA's H200, and
 * so gets the schedules that one would. It still admits to being a CPU, whose stacks are small. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { UNITS = 132, GROUP_ITEMS = 1024, LOCAL_BYTES = 48 << 10, GENERATION = 9 };
enum { COMPUTE_CAPABILITY_MAJOR_NV = 0x4000 };

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static void exaggerate(cl_device_info what, size_t size, void *answer)
{
    switch (what) {
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        *(cl_uint *)answer = UNITS;
        break;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        *(size_t *)answer = GROUP_ITEMS;
        break;
    case CL_DEVICE_LOCAL_MEM_SIZE:
        *(cl_ulong *)answer = LOCAL_BYTES;
        break;
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        *(cl_bool *)answer = CL_FALSE;
        break;
    case CL_DEVICE_EXTENSIONS: { /* so groups wait for earlier ones, which PoCL starts in order */
        size_t length = strlen(answer);
        snprintf((char *)answer + length, size - length, " cl_nv_device_attribute_query");
        break;
    }
    default:
        break;
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    if (param_name == COMPUTE_CAPABILITY_MAJOR_NV) {
        *(cl_uint *)param_value = GENERATION;
        return CL_SUCCESS;
    }
    cl_int status = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                          param_value_size_ret);
    if (status == CL_SUCCESS && param_value)
        exaggerate(param_name, param_value_size, param_value);
    return status;
}

/* Only NVIDIA's compiler takes the assembly language that adds doubles. */
cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void (*pfn_notify)(cl_program, void *), void *user_data)
{
    char own[1024];
    snprintf(own, sizeof own, "%s", options ? options : "");
    char *assembly = strstr(own, "-DBRT_ADDS_DOUBLES=1");
    if (assembly)
        strchr(assembly, '=')[1] = '0';
    return REAL(clBuildProgram)(program, num_devices, device_list, own, pfn_notify, user_data);
}

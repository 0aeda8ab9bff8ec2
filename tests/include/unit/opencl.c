/* Holds each operation of support.cl against plain C, on the device that BRT_DEVICE chooses. */
#include "cases.h" /* before anything makes `bool` a macro */

#include "ocl/ocl.h"

#include <stdio.h>
#include <stdlib.h>

static const unsigned char support_text[] = {
#include "brcc/print/support.inc"
};

enum {
#define WITH_VECTOR_OPERATIONS 0
#define OPERATION(name, ...) NUMBER_OF_##name,
#include "table.h"
    SCALAR_OPERATION_COUNT
};

static const char *const type_names[] = {"brt_bool", "brt_i32", "brt_i64", "brt_f32", "brt_f64"};

static cl_device_id device;
static brt_gpu_limits limits;
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;

static int uses_doubles(const Operation *operation)
{
    return operation->result == TYPE_f64 || operation->a == TYPE_f64;
}

static int can_run(const Operation *operation)
{
    return !uses_doubles(operation) || limits.has_doubles;
}

/* One kernel for all operations, since each build takes long. Four ulongs are a Case. */
static void print_program(FILE *text)
{
    fwrite(support_text, 1, sizeof support_text, text);
    fputs("#define FIELD(type, n) (*(global type *)&fields[n])\n"
          "kernel void evaluate(global ulong *cases, int operation) {\n"
          "global ulong *fields = cases + 4 * get_global_id(0);\n"
          "switch (operation) {\n",
          text);
    for (int i = 0; i < SCALAR_OPERATION_COUNT; i++) {
        const Operation *operation = &operations[i];
        const char *a = type_names[operation->a], *b = type_names[operation->b];
        const char *c = type_names[operation->c];
        if (can_run(operation))
            fprintf(text,
                    "case %d: { %s a = FIELD(%s, 0); %s b = FIELD(%s, 1); %s c = FIELD(%s, 2);\n"
                    "FIELD(%s, 3) = brt_%s%s; break; }\n",
                    i, a, a, b, b, c, c, type_names[operation->result], operation->name,
                    operation->operand_list);
    }
    fputs("default: { float a = FIELD(float, 0), b = FIELD(float, 1);\n"
          "FIELD(float, 3) = brt_refine(as_float(as_uint(a / b) + FIELD(int, 2)), a, b, b); }\n"
          "}}\n",
          text);
}

static void build_kernel(void)
{
    char *source, log[2048] = "";
    size_t length;
    FILE *text = open_memstream(&source, &length);
    ck_assert_ptr_nonnull(text);
    print_program(text);
    fclose(text);

    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, NULL);
    clBuildProgram(program, 1, &device, brt_ocl_options_for(&limits).text, NULL, NULL);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    kernel = clCreateKernel(program, "evaluate", NULL);
    clReleaseProgram(program);
    free(source);
    ck_assert_msg(kernel != NULL, "support.cl does not build: %s", log);
}

static void release_kernel(void)
{
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static Case cases[CASE_COUNT];

static void evaluate(int operation)
{
    size_t count = CASE_COUNT;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof cases, cases, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(kernel, 1, sizeof operation, &operation);
    ck_assert_int_eq(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL),
                     CL_SUCCESS);
    ck_assert_int_eq(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof cases, cases, 0, NULL, NULL),
        CL_SUCCESS);
    clReleaseMemObject(buffer);
}

static bool is_denormal(Type type, long double value)
{
    return type == TYPE_f32 && value != 0 && fabsl(value) < FLT_MIN;
}

static void avoid_denormals(const Operation *operation)
{
    cl_device_fp_config floats = 0;
    clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL);
    for (Case *next = cases; !(floats & CL_FP_DENORM) && next < cases + CASE_COUNT; next++)
        if (is_denormal(operation->a, value_of(operation->a, next->a)) ||
            is_denormal(operation->b, value_of(operation->b, next->b)) ||
            is_denormal(operation->c, value_of(operation->c, next->c)) ||
            is_denormal(operation->result, operation->reference(next, false)))
            *next = cases[0];
}

START_TEST(agrees_with_c)
{
    Operation own = operations[_i], *operation = &own;
    if (!can_run(operation))
        return;
    own.ulps += _i == NUMBER_OF_sqrt_f32 && !limits.rounds_correctly;
    make_cases(operation, cases);
    avoid_denormals(operation);
    evaluate(_i);
    judge_cases(operation, cases, "OpenCL",
                uses_doubles(operation) ? limits.fuses_doubles : limits.fuses_floats);
}
END_TEST

/* Half of the quotients are whole, and each starts up to 3 ulps off. */
START_TEST(a_rough_quotient_is_refined)
{
    for (int i = 0; i < CASE_COUNT; i++) {
        double b = floor(random_between(1, 4000)), whole = floor(random_between(1, 4000));
        double a = i % 2 ? b * whole : random_between(-1e6, 1e6);
        cases[i] =
            (Case){float_bits(TYPE_f32, a), float_bits(TYPE_f32, b), (uint32_t)(i % 7 - 3), 0};
    }
    evaluate(-1);
    for (const Case *next = cases; next < cases + CASE_COUNT; next++)
        ck_assert_float_eq((float)value_of(TYPE_f32, next->result),
                           (float)value_of(TYPE_f32, next->a) / (float)value_of(TYPE_f32, next->b));
}
END_TEST

int main(void)
{
    brt_error error;
    if (!brt_ocl_select(&device, &error) || !brt_ocl_learn_limits(&limits, device, &error)) {
        puts("No OpenCL device");
        return getenv("CI") ? 1 : 77;
    }
    TCase *tests = tcase_create("operations");
    tcase_add_unchecked_fixture(tests, build_kernel, release_kernel);
    tcase_add_loop_test(tests, agrees_with_c, 0, SCALAR_OPERATION_COUNT);
    tcase_add_test(tests, a_rough_quotient_is_refined);
    Suite *suite = suite_create("OpenCL support");
    suite_add_tcase(suite, tests);

    /* A driver does not survive a fork. */
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}

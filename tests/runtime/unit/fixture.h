/* What the runtime's tests share. Check runs each test in a process of its own, so each can start
 * the runtime under its own environment. */
#ifndef BROOK_TESTS_RUNTIME_FIXTURE_H
#define BROOK_TESTS_RUNTIME_FIXTURE_H

#include "core/handle.h"

#include <brook/private/call.h>
#include <check.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef HAVE_OPENCL
#include "ocl/ocl.h"
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define UINT                                                                                       \
    {                                                                                              \
        BRT_UINT, sizeof(unsigned)                                                                 \
    }
#define CALL(kernel, ...) brt_call(BRT_HERE, &(kernel), (brt_argument[]){__VA_ARGS__})
#define STREAM(handle)                                                                             \
    {                                                                                              \
        .stream = handle                                                                           \
    }
#define HOST(address)                                                                              \
    {                                                                                              \
        .host = address                                                                            \
    }

/* x first. Unlike a declaration, it always has four extents. */
typedef struct shape {
    long long at[4];
} shape;

static inline size_t volume(shape size)
{
    return (size_t)(size.at[0] * size.at[1] * size.at[2] * size.at[3]);
}

static inline shape position_in(shape size, size_t index)
{
    shape position;
    for (int d = 0; d < 4; d++) {
        position.at[d] = (long long)index % size.at[d];
        index /= (size_t)size.at[d];
    }
    return position;
}

static inline size_t index_in(shape size, shape position)
{
    long long index = 0;
    for (int d = 3; d >= 0; d--)
        index = index * size.at[d] + position.at[d];
    return (size_t)index;
}

static inline shape plus(shape a, shape b)
{
    return (shape){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2], a.at[3] + b.at[3]}};
}

static inline brt_stream declare(brt_type type, shape size, const void *contents)
{
    int rank = size.at[3] != 1 ? 4 : size.at[2] != 1 ? 3 : size.at[1] != 1 ? 2 : 1;
    long long extents[] = {size.at[3], size.at[2], size.at[1], size.at[0]};
    brt_stream stream = brt_declare(BRT_HERE, "s", type, rank, extents + 4 - rank);
    if (contents)
        brt_read(BRT_HERE, stream, contents);
    return stream;
}

static inline brt_stream uints(shape size, const unsigned *contents)
{
    return declare((brt_type)UINT, size, contents);
}

static inline brt_stream view(brt_stream parent, shape corner, shape size)
{
    return brt_domain(BRT_HERE, parent, 4, corner.at, plus(corner, size).at);
}

static inline brt_window *window_of(brt_stream handle)
{
    brt_window *window BRT_BORROWED = brt_try_borrowing(handle);
    return window;
}

static inline void *noise(size_t bytes)
{
    static _Thread_local unsigned long long state = 1;
    unsigned char *values = malloc(bytes + 1);
    for (size_t i = 0; i < bytes; i++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        values[i] = (unsigned char)(state >> 56);
    }
    return values;
}

static inline unsigned *random_uints(shape size)
{
    return noise(volume(size) * sizeof(unsigned));
}

static inline void expect_bytes(brt_stream stream, const void *expected, size_t element_size)
{
    size_t count = (size_t)streamCount(stream), same = 0;
    char *actual = malloc(count * element_size + 1);
    streamWrite(stream, actual);
    while (same < count && memcmp(actual + same * element_size,
                                  (const char *)expected + same * element_size, element_size) == 0)
        same++;
    free(actual);
    ck_assert_msg(same == count, "element %zu of %zu is wrong", same, count);
}

static inline void expect_uints(brt_stream stream, const unsigned *expected)
{
    expect_bytes(stream, expected, sizeof *expected);
}

static char last_error[8192];

static inline void keep_error(const char *message)
{
    snprintf(last_error, sizeof last_error, "%s", message);
}

static inline void expect_error(const char *part)
{
    ck_assert_msg(strstr(last_error, part), "expected '%s', got '%.500s'", part, last_error);
    last_error[0] = '\0';
}

/* Runs a function in a child process and returns its exit status, or -1. */
static inline int status_of(int (*function)(void))
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(function());
    int status = -1;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static inline int find_opencl(void)
{
#ifdef HAVE_OPENCL
    brt_error error;
    cl_device_id device;
    return brt_ocl_select(&device, &error);
#else
    return 0;
#endif
}

static inline void use_cpu(void)
{
    setenv("BRT_RUNTIME", "cpu", 1);
    setenv("BRT_THREADS", "3", 1);
    unsetenv("BRT_ISA");
    unsetenv("BRT_FUSION");
}

static inline void use_opencl(void)
{
    setenv("BRT_RUNTIME", "ocl", 1);
    unsetenv("BRT_FUSION");
}

/* The body of main. Without an OpenCL device, a run that passes counts as skipped, or in CI as
 * failed. */
static inline int run_tests(void (*add_tests)(TCase *, bool opencl))
{
    bool has_opencl = status_of(find_opencl) == 1;
    Suite *suite = suite_create("runtime");
    for (int opencl = 0; opencl <= has_opencl; opencl++) {
        TCase *tests = tcase_create(opencl ? "ocl" : "cpu");
        tcase_add_checked_fixture(tests, opencl ? use_opencl : use_cpu, NULL);
        add_tests(tests, opencl);
        suite_add_tcase(suite, tests);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    if (failures > 0 || has_opencl)
        return failures > 0;
    puts("skipped the OpenCL tests: there is no device");
    return getenv("CI") ? 1 : 77;
}

#endif

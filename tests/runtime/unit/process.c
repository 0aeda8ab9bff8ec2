/* The runtime within a process: its environment, threads, fork and exit, and a device's limits. */
#include "kernels.h"

#include "core/device.h"
#include "core/machine.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>

enum { LENGTH = 100003, THREADS = 8 };
static const shape size = {{LENGTH, 1, 1, 1}};

/* Whether a few maps and a reduction give the right answer. */
static bool computes(brt_stream zeros)
{
    unsigned zero = 0, two = 2, result = 0;
    brt_stream s = uints(size, NULL);
    CALL(stamp, HOST(&zero), STREAM(s));
    for (int i = 0; i < 20; i++)
        CALL(axpy, HOST(&two), STREAM(s), STREAM(zeros), STREAM(s));
    CALL(total, HOST(&zero), HOST(&result), STREAM(s), STREAM(zeros));
    brt_release(s);
    return result == (unsigned)((LENGTH * (LENGTH - 1ULL) / 2) << 20);
}

static int compute_alone(void)
{
    brt_stream zeros = uints(size, NULL);
    bool right = computes(zeros);
    brt_release(zeros);
    return right;
}

static const struct {
    const char *name, *value, *error;
} bad_settings[] = {
    {"BRT_RUNTIME", "gpu", "unknown BRT_RUNTIME 'gpu'; the runtimes are cpu and ocl"},
    {"BRT_FUSION", "no", "BRT_FUSION is 'no', but must be 0 or 1"},
    {"BRT_ISA", "mmx", "unknown BRT_ISA 'mmx'"},
    {"BRT_THREADS", "0", "BRT_THREADS is '0'"},
    {"BRT_THREADS", "2x", "BRT_THREADS is '2x'"},
    {"BRT_DEVICE", "no such thing", "the devices are 0 ("},
    {"BRT_DEVICE", "99", "no OpenCL device matches BRT_DEVICE '99'"},
};
enum { CPU_SETTINGS = 5 };

START_TEST(a_bad_setting_is_an_error_every_time)
{
    setenv(bad_settings[_i].name, bad_settings[_i].value, 1);
    brt_set_error_handler(keep_error);
    for (int i = 0; i < 2; i++) {
        ck_assert(!uints(size, NULL));
        expect_error(bad_settings[_i].error);
    }
}
END_TEST

START_TEST(an_error_without_a_handler_exits)
{
    uints((shape){{-1, 1, 1, 1}}, NULL);
}
END_TEST

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

START_TEST(the_tightest_cgroup_quota_counts)
{
    char mount[] = "cgroupXXXXXX";
    ck_assert(mkdtemp(mount) && chdir(mount) == 0);
    ck_assert(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0 && mkdir("old", 0700) == 0);
    write_file("cpu.max", "max 100000\n");
    write_file("a/cpu.max", "250000 100000\n");
    write_file("a/b/cpu.max", "800000 100000\n");
    write_file("old/cpu.cfs_quota_us", "50000\n");
    write_file("old/cpu.cfs_period_us", "100000\n");
    ck_assert_int_eq(brt_cgroup_cpus(".", "/"), INT_MAX);
    ck_assert_int_eq(brt_cgroup_cpus(".", "/a/b"), 3);
    ck_assert_int_eq(brt_cgroup_cpus(".", "/old"), 1);
}
END_TEST

static void *compute_in_thread(void *zeros)
{
    return (zeros ? computes(zeros) : compute_alone()) ? NULL : "wrong";
}

/* First they start the runtime together, then they share a stream that nobody has read yet. */
START_TEST(threads_call_at_once)
{
    for (int round = 0; round < 2; round++) {
        brt_stream zeros = round == 0 ? NULL : uints(size, NULL);
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            ck_assert_int_eq(pthread_create(&threads[i], NULL, compute_in_thread, zeros), 0);
        for (int i = 0; i < THREADS; i++) {
            void *failure;
            pthread_join(threads[i], &failure);
            ck_assert_ptr_null(failure);
        }
        brt_release(zeros);
    }
}
END_TEST

static int is_refused(void)
{
    brt_set_error_handler(keep_error);
    unsigned value = 1;
    uints((shape){{1, 1, 1, 1}}, &value);
    return strstr(last_error, "OpenCL was started before fork") != NULL;
}

START_TEST(a_child_works_or_is_refused)
{
    ck_assert(compute_alone());
    ck_assert_int_eq(status_of(_i == 0 ? compute_alone : is_refused), 1);
    ck_assert(compute_alone());
}
END_TEST

/* Enough of them to pass several of the queue's markers. */
START_TEST(calls_may_pile_up_and_be_left_at_exit)
{
    unsigned one = 1, calls = 2000;
    shape single = {{1, 1, 1, 1}};
    brt_stream ones = uints(single, &one), count = uints(single, NULL);
    for (unsigned i = 0; i < calls; i++)
        CALL(axpy, HOST(&one), STREAM(ones), STREAM(count), STREAM(count));
    expect_uints(count, &calls);
    CALL(turn, STREAM(ones), STREAM(count));
    brt_release(ones), brt_release(count);
}
END_TEST

START_TEST(a_division_by_zero_still_ends_the_program)
{
    signal(SIGFPE, SIG_DFL);
    ck_assert(compute_alone());
    ck_assert(signal(SIGFPE, SIG_DFL) == SIG_DFL);
}
END_TEST

#ifdef HAVE_OPENCL
static brt_gpu_limits *limits(void)
{
    brt_error error;
    return &((brt_ocl *)brt_default_device(&error))->gpu.limits;
}

START_TEST(a_small_device_gives_the_same_results)
{
    limits()->group = _i == 0 ? 24 : 1;
    limits()->local_bytes = 512;
    limits()->rounds_correctly = false;
    ck_assert(compute_alone());
}
END_TEST

START_TEST(doubles_need_a_device_that_has_them)
{
    static brt_kernel precise;
    precise = turn;
    precise.flags |= BRT_KERNEL_DOUBLE;
    limits()->has_doubles = false;
    brt_set_error_handler(keep_error);
    brt_stream s = uints(size, NULL);
    CALL(precise, STREAM(s), STREAM(s));
    brt_finish();
    expect_error("it uses doubles");
    brt_release(s);
}
END_TEST

#endif

static void add_tests(TCase *tests, bool opencl)
{
    tcase_add_test(tests, threads_call_at_once);
    tcase_add_loop_test(tests, a_child_works_or_is_refused, opencl, opencl + 1);
    tcase_add_test(tests, calls_may_pile_up_and_be_left_at_exit);
    tcase_add_test(tests, a_division_by_zero_still_ends_the_program);
    if (!opencl) {
        tcase_add_loop_test(tests, a_bad_setting_is_an_error_every_time, 0, CPU_SETTINGS);
        tcase_add_exit_test(tests, an_error_without_a_handler_exits, 1);
        tcase_add_test(tests, the_tightest_cgroup_quota_counts);
        return;
    }
#ifdef HAVE_OPENCL
    tcase_add_loop_test(tests, a_bad_setting_is_an_error_every_time, CPU_SETTINGS,
                        COUNT(bad_settings));
    tcase_add_loop_test(tests, a_small_device_gives_the_same_results, 0, 2);
    tcase_add_test(tests, doubles_need_a_device_that_has_them);
#endif
}

int main(void)
{
    return run_tests(add_tests);
}

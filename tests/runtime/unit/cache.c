/* The cache on disk, and what is kept in it: OpenCL programs and the winners of tuning. */
#include "kernels.h"

#include "core/device.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

static brt_cache cache;

/* Each test has a folder of its own, with the cache two folders further down. */
static void enter_folder(void)
{
    char folder[] = "cacheXXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    setenv("BRT_CACHE_DIR", "a/b", 1);
    unsetenv("BRT_TUNE");
    brt_cache_init(&cache);
}

/* Copies the first one's path to `path`, if that is not NULL. */
static size_t count_files(char *path)
{
    glob_t found;
    if (glob("a/b/*", 0, NULL, &found) != 0)
        return 0;
    size_t count = found.gl_pathc;
    if (path)
        snprintf(path, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

static void store(const char *key, const char *text)
{
    brt_cache_store(&cache, key, text, strlen(text) + 1);
}

static bool holds(const char *key, const char *text)
{
    size_t size;
    char *value = brt_cache_load(&cache, key, &size);
    bool same = value && size == strlen(text) + 1 && strcmp(value, text) == 0;
    ck_assert_msg(same || !value, "the cache gave a wrong value");
    free(value);
    return same;
}

static const char *folder_under(const char *chosen, const char *xdg, const char *home)
{
    setenv("BRT_CACHE_DIR", chosen, 1);
    setenv("XDG_CACHE_HOME", xdg, 1);
    setenv("HOME", home, 1);
    brt_cache_init(&cache);
    return cache.folder;
}

START_TEST(the_environment_names_the_folder)
{
    ck_assert_str_eq(folder_under("/c", "/x", "/h"), "/c");
    ck_assert_str_eq(folder_under("", "/x", "/h"), "/x/brook");
    ck_assert_str_eq(folder_under("", "relative", "/h"), "/h/.cache/brook");
    ck_assert_str_eq(folder_under("", "", ""), "");
    store("key", "value");
    ck_assert(!holds("key", "value"));
}
END_TEST

START_TEST(a_value_is_found_again_from_any_folder)
{
    ck_assert(!holds("key", "one"));
    store("key", "one");
    store("other", "two");
    store("other", "three");
    ck_assert_uint_eq(count_files(NULL), 2);
    ck_assert(chdir("a") == 0);
    ck_assert(holds("key", "one") && holds("other", "three"));
}
END_TEST

START_TEST(a_damaged_entry_is_not_found)
{
    char path[PATH_MAX];
    struct stat status;
    store("key", "value");
    ck_assert(count_files(path) == 1 && stat(path, &status) == 0);
    for (off_t at = 0; at < status.st_size; at++) {
        unsigned char byte;
        int file = open(path, O_RDWR);
        ck_assert(pread(file, &byte, 1, at) == 1);
        byte ^= 1;
        ck_assert(pwrite(file, &byte, 1, at) == 1 && !holds("key", "value"));
        ck_assert(ftruncate(file, at) == 0 && !holds("key", "value"));
        close(file);
        store("key", "value");
        ck_assert(holds("key", "value"));
    }
    ck_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0 && !holds("key", "value"));
}
END_TEST

/* Permissions would not stop root, but these do. */
START_TEST(a_folder_that_takes_no_files_is_no_error)
{
    struct rlimit old;
    ck_assert(getrlimit(RLIMIT_FSIZE, &old) == 0);
    bool limited = setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, old.rlim_max}) == 0;
    store("key", "value");
    setrlimit(RLIMIT_FSIZE, &old);
    ck_assert(limited && count_files(NULL) == 0);

    ck_assert(close(creat("a", 0600)) == 0);
    store("key", "value");
    ck_assert(!holds("key", "value"));
}
END_TEST

START_TEST(the_least_recently_used_entries_go)
{
    char path[PATH_MAX];
    cache.most_bytes = 2 * 4096;
    store("used", "1");
    store("unused", "2");
    ck_assert(close(creat("a/b/users_file", 0600)) == 0);
    ck_assert(close(creat("a/b/0123456789abcdef.brtcache.Ab12Cd", 0600)) == 0);
    glob_t found;
    ck_assert(glob("a/b/*", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        utimensat(AT_FDCWD, found.gl_pathv[i], (struct timespec[]){{1, 0}, {1, 0}}, 0);
    globfree(&found);

    ck_assert(holds("used", "1"));
    store("new", "3");
    ck_assert(holds("used", "1") && holds("new", "3") && !holds("unused", "2"));
    ck_assert(count_files(path) == 3 && access("a/b/users_file", F_OK) == 0);
}
END_TEST

/* Each process writes values that are one byte repeated, and must never read a mixture. */
static int write_and_read(unsigned char own)
{
    static unsigned char value[100000];
    memset(value, own, sizeof value);
    for (int i = 0; i < 30; i++) {
        size_t size;
        brt_cache_store(&cache, "key", value, sizeof value - own);
        unsigned char *got = brt_cache_load(&cache, "key", &size);
        if (!got || size != sizeof value - *got || memcmp(got, got + 1, size - 1) != 0)
            return 1;
        free(got);
    }
    return 0;
}

START_TEST(processes_share_a_folder)
{
    for (unsigned char i = 0; i < 4; i++)
        if (fork() == 0)
            _exit(write_and_read(i));
    for (int i = 0, status; i < 4; i++)
        ck_assert(wait(&status) > 0 && status == 0);
    ck_assert_uint_eq(count_files(NULL), 1);
}
END_TEST

enum { CANDIDATES = 3, FASTEST = 2 };
static int attempts[CANDIDATES];

/* The others take so much longer that the load on the machine cannot change the winner. */
static bool attempt(void *context, int choice, brt_error *error)
{
    attempts[choice]++;
    if (choice != FASTEST)
        nanosleep(&(struct timespec){0, 20000000}, NULL);
    return !*(bool *)context || choice != FASTEST || BRT_FAIL(error, "it failed");
}

static bool fastest_builds = true;
static int failed_builds;

static bool prepare(void *context, int choice)
{
    (void)context;
    bool builds = fastest_builds || choice != FASTEST;
    failed_builds += !builds;
    return builds;
}

/* Returns the choice. */
static int launch(const brt_kernel *kernel, size_t work, bool fastest_fails)
{
    brt_error error;
    brt_record record = {.kernel = kernel, .device = brt_default_device(&error)};
    brt_question question = {"test", &record, 0, work, CANDIDATES, prepare};
    memset(attempts, 0, sizeof attempts);
    bool succeeded = brt_tune(&question, attempt, &fastest_fails, &error);
    ck_assert_int_eq(attempts[0] + attempts[1] + attempts[2], 1);
    ck_assert(succeeded == !(fastest_fails && attempts[FASTEST]));
    return attempts[1] + 2 * attempts[2];
}

static int tune_axpy(void)
{
    setenv("BRT_TUNE", "1", 1);
    for (int i = 0; i < CANDIDATES * BRT_TUNING_ROUNDS; i++)
        if (launch(&axpy, BRT_LEAST_TUNED_WORK, false) != i % CANDIDATES)
            return -1;
    return launch(&axpy, BRT_LEAST_TUNED_WORK, false);
}

START_TEST(a_winner_serves_later_runs)
{
    ck_assert_int_eq(status_of(tune_axpy), FASTEST);
    static brt_kernel moved;
    moved = axpy;
    ck_assert_int_eq(launch(&moved, BRT_LEAST_TUNED_WORK + 1, false), FASTEST);
    for (int i = 0; i < CANDIDATES; i++) {
        ck_assert_int_eq(launch(&axpy, 100 * BRT_LEAST_TUNED_WORK, false), 0);
        ck_assert_int_eq(launch(&turn, BRT_LEAST_TUNED_WORK, false), 0);
    }
    ck_assert_uint_eq(count_files(NULL), 1);
}
END_TEST

START_TEST(a_candidate_that_fails_does_not_win)
{
    setenv("BRT_TUNE", "1", 1);
    for (int i = 0; i < CANDIDATES * BRT_TUNING_ROUNDS; i++)
        launch(&axpy, BRT_LEAST_TUNED_WORK, true);
    ck_assert_int_ne(launch(&axpy, BRT_LEAST_TUNED_WORK, true), FASTEST);
}
END_TEST

/* First in a contest, then as the winner that an earlier run has stored. */
START_TEST(a_candidate_that_does_not_build_is_passed_over)
{
    if (_i == 1)
        ck_assert_int_eq(status_of(tune_axpy), FASTEST);
    setenv("BRT_TUNE", "1", 1);
    fastest_builds = false;
    for (int i = 0; i <= CANDIDATES * BRT_TUNING_ROUNDS; i++)
        ck_assert_int_ne(launch(&axpy, BRT_LEAST_TUNED_WORK, false), FASTEST);
    ck_assert_int_eq(failed_builds, 1);
    ck_assert_uint_eq(count_files(NULL), 1);
}
END_TEST

static bool has_winner(void)
{
    glob_t found;
    struct stat status;
    bool any = false;
    if (glob("a/b/*", 0, NULL, &found) != 0)
        return false;
    for (size_t i = 0; i < found.gl_pathc; i++) /* programs are far larger */
        any |= stat(found.gl_pathv[i], &status) == 0 && status.st_size < BRT_IDENTITY_SIZE;
    globfree(&found);
    return any;
}

/* The kernel adds to its output, so each way must visit every element exactly once. */
START_TEST(tuning_disturbs_no_result)
{
    setenv("BRT_TUNE", "1", 1);
    shape size = {{1001, 777, 1, 1}};
    unsigned *sums = random_uints(size);
    brt_stream a = uints(size, NULL), sum = uints(size, sums), width = uints(size, NULL);
    for (int call = 0; call < BRT_MOST_CANDIDATES * BRT_TUNING_ROUNDS; call++) {
        CALL(number, STREAM(a), STREAM(sum), STREAM(width));
        for (unsigned i = 0; i < volume(size); i++)
            sums[i] += 1 + i;
    }
    expect_uints(sum, sums);
    ck_assert(has_winner());
    brt_release(a), brt_release(sum), brt_release(width);
    free(sums);
}
END_TEST

#ifdef HAVE_OPENCL
/* Builds and runs a program. Returns whether it came from a binary, and so has no source. */
static bool is_cached(brt_ocl *ocl, cl_int value)
{
    char source[80], kept[sizeof source] = "";
    snprintf(source, sizeof source, "kernel void k(global int *p) { *p = %d; }", value);
    brt_error error;
    cl_program program = brt_ocl_build(ocl, source, &error);
    ck_assert_msg(program, "%.500s", error.text);
    clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof kept, kept, NULL);

    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_int result = 0;
    cl_mem memory = clCreateBuffer(ocl->context, 0, sizeof result, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
    clEnqueueNDRangeKernel(ocl->queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(ocl->queue, memory, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL);
    ck_assert_int_eq(result, value);
    clReleaseMemObject(memory);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    return strcmp(kept, source) != 0;
}

/* Stores another value under the key of the only entry, which follows the value in its file. */
static void replace_binary(const char *text)
{
    static char entry[8 << 20];
    char path[PATH_MAX];
    ck_assert_uint_eq(count_files(path), 1);
    int file = open(path, O_RDONLY);
    char *key = entry + read(file, entry, sizeof entry);
    close(file);
    while (key > entry && strncmp(key, "program\n", 8) != 0)
        key--;
    store(key, text);
    ck_assert_uint_eq(count_files(NULL), 1);
}

START_TEST(a_program_is_built_once_for_its_source_options_and_driver)
{
    brt_error error;
    brt_ocl *ocl = (brt_ocl *)brt_default_device(&error);
    ck_assert(!is_cached(ocl, 1) && is_cached(ocl, 1));
    replace_binary("intact, but no binary that the driver knows");
    ck_assert(!is_cached(ocl, 1) && is_cached(ocl, 1));
    ck_assert(!is_cached(ocl, 2));
    strcat(ocl->gpu.device.identity, " updated");
    ck_assert(!is_cached(ocl, 1));
    if (ocl->gpu.limits.rounds_correctly) {
        ocl->gpu.limits.rounds_correctly = false;
        ck_assert(!is_cached(ocl, 1));
    }
}
END_TEST
#endif

static void add_tests(TCase *tests, bool opencl)
{
    tcase_add_checked_fixture(tests, enter_folder, NULL);
    tcase_add_test(tests, tuning_disturbs_no_result);
    if (opencl) {
#ifdef HAVE_OPENCL
        tcase_add_test(tests, a_program_is_built_once_for_its_source_options_and_driver);
#endif
        return;
    }
    tcase_add_test(tests, the_environment_names_the_folder);
    tcase_add_test(tests, a_value_is_found_again_from_any_folder);
    tcase_add_test(tests, a_damaged_entry_is_not_found);
    tcase_add_test(tests, a_folder_that_takes_no_files_is_no_error);
    tcase_add_test(tests, the_least_recently_used_entries_go);
    tcase_add_test(tests, processes_share_a_folder);
    tcase_add_test(tests, a_winner_serves_later_runs);
    tcase_add_test(tests, a_candidate_that_fails_does_not_win);
    tcase_add_loop_test(tests, a_candidate_that_does_not_build_is_passed_over, 0, 2);
}

int main(void)
{
    return run_tests(add_tests);
}

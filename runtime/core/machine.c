/* What the CPU is, and BRT_ISA and BRT_THREADS with their defaults. */
#include "core/machine.h"

#include "core/backend.h"
#include "core/setting.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

enum { MOST_THREADS = 4096 };

static const char *const isa_names[BRT_ISA_COUNT] = {"scalar", "baseline", "avx2", "avx512"};

brt_label brt_cpu_model(void)
{
    brt_label model = {"cpu"};
#ifdef __x86_64__
    const unsigned first_brand_leaf = 0x80000002;
    unsigned brand[3][4] = {{0}};
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(first_brand_leaf + i, &brand[i][0], &brand[i][1], &brand[i][2], &brand[i][3]);
    memcpy(model.text, brand, sizeof brand);
#endif
    return model;
}

size_t brt_core_cache_bytes(void)
{
#ifdef _SC_LEVEL2_CACHE_SIZE
    long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (bytes > 0)
        return (size_t)bytes;
#endif
    return 0;
}

static brt_isa best_isa(void)
{
#ifdef __x86_64__
    __builtin_cpu_init(); /* streams at file scope are declared before main */
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
        return avx512 ? BRT_ISA_AVX512 : BRT_ISA_AVX2;
    }
#endif
    return BRT_ISA_BASELINE;
}

bool brt_choose_isa(brt_isa *isa, brt_error *error)
{
    const char *name = brt_setting("BRT_ISA");
    brt_isa best = *isa = best_isa();
    if (!name)
        return true;
    for (*isa = 0; *isa < BRT_ISA_COUNT; ++*isa)
        if (strcasecmp(name, isa_names[*isa]) == 0)
            return *isa <= best ||
                   BRT_FAIL(error, "BRT_ISA is '%s', which this CPU lacks; its best is %s", name,
                            isa_names[best]);
    return BRT_FAIL(
        error, "unknown BRT_ISA '%s'; the choices are avx512, avx2, baseline and scalar", name);
}

/* The first two numbers in a file; 0 stands for anything else. */
static void read_numbers(const char *folder, const char *name, long long numbers[2])
{
    char text[PATH_MAX + 32];
    numbers[0] = numbers[1] = 0;
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return;
    if (fgets(text, sizeof text, file)) {
        char *rest;
        numbers[0] = strtoll(text, &rest, 10);
        numbers[1] = strtoll(rest, NULL, 10);
    }
    fclose(file);
}

static int quota_cpus(const char *folder)
{
    long long quota[2], period[2];
    read_numbers(folder, "cpu.max", quota);
    if (quota[0] <= 0) { /* version 1 has a file for each number */
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    if (quota[0] <= 0 || quota[1] <= 0)
        return INT_MAX;
    return (int)brt_min(brt_divide_up((size_t)quota[0], (size_t)quota[1]), INT_MAX);
}

int brt_cgroup_cpus(const char *mount, const char *group)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s", mount, group) >= (int)sizeof folder)
        return INT_MAX;
    int cpus = INT_MAX;
    for (;;) {
        cpus = (int)brt_min((size_t)cpus, (size_t)quota_cpus(folder));
        char *slash = strrchr(folder + strlen(mount), '/');
        if (!slash)
            return cpus;
        *slash = '\0';
    }
}

/* Each line reads "number:controllers:group"; version 2 names no controllers. */
static size_t own_cgroup_cpus(void)
{
    size_t cpus = INT_MAX;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return cpus;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = strchr(line, '/'), *mount = NULL;
        if (strncmp(line, "0::", 3) == 0)
            mount = "/sys/fs/cgroup";
        else if (strstr(line, ":cpu:") || strstr(line, ":cpu,") || strstr(line, ",cpu:"))
            mount = "/sys/fs/cgroup/cpu";
        if (group && mount)
            cpus = brt_min(cpus, (size_t)brt_cgroup_cpus(mount, group));
    }
    fclose(file);
    return cpus;
}

static size_t affinity_cpus(void)
{
#ifdef CPU_COUNT
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0)
        return (size_t)CPU_COUNT(&mask);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

static int default_threads(void)
{
    return (int)brt_min(affinity_cpus(), own_cgroup_cpus());
}

bool brt_choose_threads(int *threads, brt_error *error)
{
    const char *text = brt_setting("BRT_THREADS");
    if (!text) {
        *threads = default_threads();
        return true;
    }
    char *rest;
    long count = strtol(text, &rest, 10);
    if (*rest || count < 1 || count > MOST_THREADS)
        return BRT_FAIL(error, "BRT_THREADS is '%s', but must be a number from 1 to %d", text,
                        MOST_THREADS);
    *threads = (int)count;
    return true;
}

void brt_cpu_print_choices(void)
{
    int threads = default_threads(), best = (int)best_isa();
    printf("  %s, %d thread%s\n", brt_cpu_model().text, threads, threads == 1 ? "" : "s");
    for (int isa = best; isa >= 0; isa--)
        printf("  BRT_ISA=%s%s\n", isa_names[isa], isa == best ? " (default)" : "");
}

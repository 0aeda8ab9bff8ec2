/* The main program of every contestant: `NAME small|cpu|gpu KERNEL` times each of its entries for
 * that kernel, checks the result, and prints `kernel label milliseconds rate unit`. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "problems.h"

enum {
    WARM_UP_RUNS = 2,
    BATCH_MS = 20,
    BUDGET_MS = 1000,
    MIN_BATCHES = 3,
    MAX_BATCHES = 15,
    CHECKED_OUTPUTS = 2000,
    HUGE_PAGE = 2 << 20,
};

/* Runs are timed in batches, each closed by wait_for_work(). Warm-up runs are batches of one. */
static struct {
    int runs_left, batch_size, batches;
    double batch_start, total, times[WARM_UP_RUNS + MAX_BATCHES];
} timer;

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Returns whether to time another. */
static int close_batch(void)
{
    double elapsed = milliseconds() - timer.batch_start;
    timer.times[timer.batches++] = elapsed / timer.batch_size;
    int timed = timer.batches - WARM_UP_RUNS;
    if (timed == 0)
        timer.batch_size = 1 + (int)(BATCH_MS / fmax(elapsed, 0.05));
    if (timed > 0)
        timer.total += elapsed;
    return timed < MIN_BATCHES || (timed < MAX_BATCHES && timer.total < BUDGET_MS);
}

int keep_timing(void)
{
    if (timer.runs_left == 0) {
        wait_for_work();
        if (timer.batch_size == 0)
            timer.batch_size = 1;
        else if (!close_batch())
            return 0;
        timer.runs_left = timer.batch_size;
        timer.batch_start = milliseconds();
    }
    timer.runs_left--;
    return 1;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_time(void)
{
    double *times = timer.times + WARM_UP_RUNS;
    int count = timer.batches - WARM_UP_RUNS;
    qsort(times, count, sizeof *times, by_value);
    return times[count / 2];
}

static double amount(Amount of, int n)
{
    return of.factor * pow(n, of.power);
}

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}

/* Peers work in these arrays, so they get huge pages, as large streams do. */
static float *new_floats(size_t count)
{
    size_t bytes = (count * sizeof(float) / HUGE_PAGE + 1) * HUGE_PAGE;
    float *floats = aligned_alloc(HUGE_PAGE, bytes);
    if (!floats) {
        perror("aligned_alloc");
        exit(1);
    }
    madvise(floats, bytes, MADV_HUGEPAGE);
    return floats;
}

/* From 0.5 up to 1.5, and the same for every contestant. */
static float *new_input(Amount size, int n, uint64_t seed)
{
    size_t count = (size_t)amount(size, n);
    float *floats = new_floats(count);
    for (size_t i = 0; i < count; i++)
        floats[i] = 0.5f + (float)(next_random(&seed) >> 9) * 0x1p-23f;
    return floats;
}

/* Samples the first output, the last and random others. Every output must have been written. */
static int is_correct(const Problem *problem, const Task *task, size_t outputs)
{
    for (size_t i = 0; i < outputs; i++)
        if (!isfinite(task->out[i]))
            return 0;
    uint64_t seed = 0;
    double error = 0, size = 0;
    for (size_t sample = 0; sample < CHECKED_OUTPUTS && sample < outputs; sample++) {
        size_t i = sample < 2 ? sample * (outputs - 1) : next_random(&seed) % outputs;
        double answer = problem->answer(task, i);
        error += fabs(task->out[i] - answer);
        size += fabs(answer);
    }
    return error <= problem->tolerance * size;
}

static int compete(const Entry *entry, const Problem *problem, const char *kernel, int n)
{
    size_t outputs = (size_t)amount(problem->out, n);
    float *a = new_input(problem->a, n, 1), *b = new_input(problem->b, n, 2);
    float *c = new_input(problem->c, n, 3), *out = new_floats(outputs);
    Task task = {n, a, b, c, out};
    memset(out, 0xff, outputs * sizeof *out); /* NaNs */
    memset(&timer, 0, sizeof timer);
    entry->run(&task);

    int correct = is_correct(problem, &task, outputs);
    if (correct) {
        double time = median_time();
        printf("%s %s %g %g %s\n", kernel, entry->label, time,
               amount(problem->work, n) / time / 1e6, problem->unit);
    } else {
        fprintf(stderr, "%s by %s: wrong result\n", kernel, entry->label);
    }
    free(a);
    free(b);
    free(c);
    free(out);
    return correct;
}

int main(int argc, char **argv)
{
    static const char *const scale_names[SCALE_COUNT] = {"small", "cpu", "gpu"};
    Scale scale = SMALL;
    while (argc == 3 && scale < SCALE_COUNT && strcmp(argv[1], scale_names[scale]) != 0)
        scale++;
    if (argc != 3 || scale == SCALE_COUNT || !find_problem(argv[2])) {
        fprintf(stderr, "usage: %s small|cpu|gpu KERNEL\n", argv[0]);
        return 2;
    }

    int correct = 1;
    for (const Entry *entry = entries; entry->problem; entry++) {
        const Problem *problem = find_problem(entry->problem);
        const char *kernel = problem->kernel ? problem->kernel : problem->name;
        if (strcmp(kernel, argv[2]) == 0)
            correct &= compete(entry, problem, kernel, problem->n[scale]);
    }
    return !correct;
}

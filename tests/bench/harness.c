/* The main program of every contestant. It runs each of its entries for the rows that it is given
 * and checks the results.
 *
 *     NAME time small|cpu|gpu ROW...     prints `row label milliseconds rate unit`
 *     NAME memory small|cpu|gpu ROW      prints `row peak MiB needed` */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "arrays.h"
#include "problems.h"
#include "timer.h"

enum { CHECKED_OUTPUTS = 2000, MEBIBYTE = 1 << 20 };

static Scale scale;
static double peak_mebibytes;

static double amount(Amount of, double n)
{
    return of.one + n * (of.n + n * (of.n2 + n * of.n3));
}

static Task prepare(const Problem *problem, Scale size)
{
    static Array a = {.seed = 1}, b = {.seed = 2}, c = {.seed = 3}, out;
    int n = problem->n[size];
    return (Task){n,
                  n - problem->skew,
                  n + problem->skew,
                  reserve(&a, (size_t)amount(problem->a, n)),
                  reserve(&b, (size_t)amount(problem->b, n)),
                  reserve(&c, (size_t)amount(problem->c, n)),
                  reserve(&out, (size_t)amount(problem->out, n))};
}

/* Samples the first output, the last and random others. Every output must have been written. */
static bool is_correct(const Problem *problem, const Task *task, size_t outputs)
{
    if (!are_finite(task->out, outputs))
        return false;
    double error = 0, size = 0;
    for (size_t sample = 0; sample < CHECKED_OUTPUTS && sample < outputs; sample++) {
        size_t i = sample < 2 ? sample * (outputs - 1) : random_bits(0, sample) % outputs;
        double answer = problem->answer(task, i);
        error += fabs(task->out[i] - answer);
        size += fabs(answer);
    }
    return error <= problem->tolerance * size;
}

static bool compete(const Entry *entry, const Problem *problem, const Task *task,
                    void (*at_end)(void))
{
    size_t outputs = (size_t)amount(problem->out, task->n);
    fill_with_nans(task->out, outputs);
    reset_timer(at_end);
    entry->run(task);
    if (is_correct(problem, task, outputs))
        return true;
    fprintf(stderr, "%s by %s: wrong result\n", entry->row, entry->label);
    return false;
}

static bool measure_time(const Entry *entry, const Problem *problem)
{
    Task task = prepare(problem, scale);
    if (!compete(entry, problem, &task, NULL))
        return false;
    double time = median_milliseconds();
    printf("%s %s %g %g %s\n", entry->row, entry->label, time,
           amount(problem->work, task.n) / time / 1e6, problem->unit);
    return true;
}

/* The process's peak; at the GPU's scale, what the driver says is in use on the first GPU. */
static void note_peak(void)
{
    if (scale != GPU) {
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        peak_mebibytes = (double)usage.ru_maxrss / 1024;
        return;
    }
    FILE *answer =
        popen("nvidia-smi --id=0 --query-gpu=memory.used --format=csv,noheader,nounits", "r");
    if (!answer || fscanf(answer, "%lf", &peak_mebibytes) != 1) {
        fputs("nvidia-smi does not tell the memory in use\n", stderr);
        exit(1);
    }
    pclose(answer);
}

/* A small run comes first, so that starting the device does not count. A peak cannot be lowered,
 * so the process measures only one. */
static bool measure_memory(const Entry *entry, const Problem *problem)
{
    Task task = prepare(problem, scale), small = prepare(problem, SMALL);
    if (!compete(entry, problem, &small, note_peak))
        return false;
    double before = peak_mebibytes;
    if (!compete(entry, problem, &task, note_peak))
        return false;
    double floats = amount(problem->a, task.n) + amount(problem->b, task.n) +
                    amount(problem->c, task.n) + amount(problem->out, task.n);
    printf("%s %g MiB %g\n", entry->row, peak_mebibytes - before,
           floats * sizeof(float) / MEBIBYTE);
    return true;
}

int main(int argc, char **argv)
{
    static const char *const scale_names[SCALE_COUNT] = {"small", "cpu", "gpu"};
    while (argc > 3 && scale < SCALE_COUNT && strcmp(argv[2], scale_names[scale]) != 0)
        scale++;
    if (argc <= 3 || scale == SCALE_COUNT) {
        fprintf(stderr, "usage: %s time|memory small|cpu|gpu ROW...\n", argv[0]);
        return 2;
    }

    bool correct = true;
    for (char **row = argv + 3; *row; row++)
        for (const Entry *entry = entries; entry->row; entry++) {
            if (strcmp(entry->row, *row) != 0)
                continue;
            const Problem *problem = find_problem(entry->problem ? entry->problem : entry->row);
            if (strcmp(argv[1], "memory") == 0)
                return !measure_memory(entry, problem);
            correct &= measure_time(entry, problem);
            fflush(stdout);
        }
    return !correct;
}

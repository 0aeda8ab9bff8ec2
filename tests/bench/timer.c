/* Runs are timed in batches, each closed by wait_for_work(). The first run is a warm-up, and
 * batches then grow until one is long enough to count. A contestant gives up if its warm-up is far
 * behind the milliseconds in TIME_TO_BEAT. */
#include "timer.h"

#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "bench.h"

enum { BATCH_MS = 10, BUDGET_MS = 250, MIN_BATCHES = 3, MAX_BATCHES = 11, MAX_GROWTH = 100 };

static struct timer {
    void (*at_end)(void);
    bool warm, gave_up;
    int runs_left, batch_size, batches;
    double batch_start, total, times[MAX_BATCHES];
} timer;

void reset_timer(void (*at_end)(void))
{
    timer = (struct timer){.at_end = at_end};
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool is_hopeless(double elapsed)
{
    const char *best = getenv("TIME_TO_BEAT");
    return best && *best && elapsed > 1.5 * strtod(best, NULL) + BATCH_MS;
}

static void close_batch(void)
{
    double elapsed = milliseconds() - timer.batch_start;
    if (!timer.warm) {
        timer.warm = true;
        timer.gave_up = is_hopeless(elapsed);
        if (timer.gave_up)
            timer.times[timer.batches++] = elapsed;
    } else if (timer.batches == 0 && elapsed < BATCH_MS) {
        double growth = 1.2 * BATCH_MS / elapsed;
        timer.batch_size =
            1 + (int)(timer.batch_size * (growth < MAX_GROWTH ? growth : MAX_GROWTH));
    } else {
        timer.times[timer.batches++] = elapsed / timer.batch_size;
        timer.total += elapsed;
    }
}

int keep_timing(void)
{
    if (timer.runs_left == 0) {
        wait_for_work();
        if (timer.batch_size == 0)
            timer.batch_size = 1;
        else
            close_batch();
        if (timer.gave_up ||
            timer.batches >= (timer.total < BUDGET_MS ? MAX_BATCHES : MIN_BATCHES)) {
            if (timer.at_end)
                timer.at_end();
            return 0;
        }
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

double median_milliseconds(void)
{
    qsort(timer.times, timer.batches, sizeof *timer.times, by_value);
    return timer.times[timer.batches / 2];
}

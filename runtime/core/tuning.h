/* Chooses among ways to run a launch that all give the same bits. No launch runs twice: under
 * BRT_TUNE=1 the program's own launches take the candidates in turn and are timed, and the winner
 * goes into the cache, where later runs find it. */
#ifndef BROOK_CORE_TUNING_H
#define BROOK_CORE_TUNING_H

#include "core/record.h"

#include <pthread.h>
#include <stdint.h>

enum {
    BRT_MOST_CANDIDATES = 16,
    BRT_TUNING_ROUNDS = 4,
    BRT_LEAST_TUNED_WORK = 1 << 22,
    BRT_CONTEST_BUCKETS = 256,
};

/* Launches share an answer if they agree in their kernels and the rest of this; in `work`, to a
 * power of four. */
typedef struct brt_question {
    const char *topic; /* what is being chosen */
    const brt_record *record;
    uint64_t kind; /* whatever else tells launches apart; the same in every process */
    size_t work;   /* roughly the launch's instructions */
    int candidates;
    /* If set, builds what a choice needs. One for which this fails is passed over. */
    bool (*prepare)(void *context, int choice);
} brt_question;

/* Runs the launch in one way. Choice 0 is the default. */
typedef bool brt_attempt(void *context, int choice, brt_error *);

/* One device's answers. */
typedef struct brt_tuner {
    bool enabled;
    pthread_mutex_t lock;
    struct brt_contest *contests[BRT_CONTEST_BUCKETS];
} brt_tuner;

/* Reads BRT_TUNE. */
bool brt_tuner_init(brt_tuner *, brt_error *);
void brt_tuner_forked(brt_tuner *);

bool brt_tune_large(const brt_question *, brt_attempt *, void *context, brt_error *);

/* Makes exactly one attempt, unless the device has failed. It may wait for the device, so the
 * caller holds none of the backend's locks. */
static inline bool brt_tune(const brt_question *question, brt_attempt *attempt, void *context,
                            brt_error *error)
{
    if (question->work < BRT_LEAST_TUNED_WORK || question->candidates < 2)
        return attempt(context, 0, error);
    return brt_tune_large(question, attempt, context, error);
}

#endif

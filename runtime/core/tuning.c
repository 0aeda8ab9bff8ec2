/* Each question has a contest. A candidate's score is its best time, which leaves out builds, cold
 * caches and most noise. */
#include "core/tuning.h"

#include "core/backend.h"
#include "core/clock.h"
#include "core/hash.h"
#include "core/setting.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The default stays unless another takes less than this share of its time. */
static const double margin = 0.97;

enum { UNDECIDED = -1, KEY_SIZE = BRT_IDENTITY_SIZE + 128 };

typedef struct brt_contest {
    struct brt_contest *next;
    uint64_t id;
    int winner;
    unsigned begun, ended;
    atomic_bool unfit[BRT_MOST_CANDIDATES];
    double scores[BRT_MOST_CANDIDATES]; /* seconds for each unit of work */
} contest;

bool brt_tuner_init(brt_tuner *tuner, brt_error *error)
{
    *tuner = (brt_tuner){0};
    pthread_mutex_init(&tuner->lock, NULL);
    return brt_read_switch("BRT_TUNE", &tuner->enabled, error);
}

/* If another thread was halfway through a change, the child starts afresh. */
void brt_tuner_forked(brt_tuner *tuner)
{
    if (pthread_mutex_trylock(&tuner->lock) == 0) {
        pthread_mutex_unlock(&tuner->lock);
        return;
    }
    memset(tuner->contests, 0, sizeof tuner->contests);
    pthread_mutex_init(&tuner->lock, NULL);
}

static uint64_t hash_address(uint64_t hash, const brt_kernel *kernel)
{
    return brt_hash_number(hash, (uintptr_t)kernel);
}

static uint64_t hash_source(uint64_t hash, const brt_kernel *kernel)
{
    hash = brt_hash_text(hash, kernel->name);
    for (const char *const *line = kernel->ir; line && *line; line++)
        hash = brt_hash_text(hash, *line);
    return hash;
}

/* Within a process a kernel is known by its address, and on disk by its source. */
static uint64_t hash_question(const brt_question *question,
                              uint64_t (*hash_kernel)(uint64_t, const brt_kernel *))
{
    uint64_t hash = brt_hash_text(BRT_HASH_START, question->topic);
    const brt_record *steps[BRT_MOST_STEPS];
    for (int i = 0, count = brt_list_steps(question->record, steps); i < count; i++)
        hash = hash_kernel(hash, steps[i]->kernel);
    hash = brt_hash_number(hash, question->kind);
    hash = brt_hash_number(hash, (uint64_t)question->candidates);
    return brt_hash_number(hash, (uint64_t)__builtin_clzll(question->work) / 2);
}

static void write_key(char key[KEY_SIZE], const brt_device *device, const brt_question *question)
{
    snprintf(key, KEY_SIZE, "winner\n" PACKAGE_VERSION "\n%s\n%016" PRIx64, device->identity,
             hash_question(question, hash_source));
}

static int load_winner(const brt_device *device, const brt_question *question)
{
    char key[KEY_SIZE];
    size_t size;
    write_key(key, device, question);
    unsigned char *stored = brt_cache_load(&device->cache, key, &size);
    int winner = device->tuner.enabled ? UNDECIDED : 0;
    if (stored && size == 1 && *stored < question->candidates)
        winner = *stored;
    free(stored);
    return winner;
}

static void store_winner(const brt_device *device, const brt_question *question, int winner)
{
    char key[KEY_SIZE];
    write_key(key, device, question);
    brt_cache_store(&device->cache, key, &(unsigned char){(unsigned char)winner}, 1);
}

/* NULL if memory ran out. */
static contest *find_contest(brt_device *device, const brt_question *question)
{
    uint64_t id = hash_question(question, hash_address);
    contest **bucket = &device->tuner.contests[id % BRT_CONTEST_BUCKETS];
    for (contest *known = *bucket; known; known = known->next)
        if (known->id == id)
            return known;

    contest *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    *fresh = (contest){.next = *bucket, .id = id, .winner = load_winner(device, question)};
    for (int i = 0; i < BRT_MOST_CANDIDATES; i++)
        fresh->scores[i] = INFINITY;
    return *bucket = fresh;
}

static int judge(const contest *self, int candidates)
{
    int best = 0;
    for (int i = 1; i < candidates; i++)
        if (self->scores[i] < self->scores[best])
            best = i;
    return self->scores[best] < margin * self->scores[0] ? best : 0;
}

static void note_time(brt_device *device, const brt_question *question, contest *self, int choice,
                      double time)
{
    pthread_mutex_lock(&device->tuner.lock);
    self->scores[choice] = fmin(self->scores[choice], time / (double)question->work);
    if (++self->ended == (unsigned)question->candidates * BRT_TUNING_ROUNDS) {
        self->winner = judge(self, question->candidates);
        store_winner(device, question, self->winner);
    }
    pthread_mutex_unlock(&device->tuner.lock);
}

static bool is_fit(const brt_question *question, contest *self, void *context, int choice)
{
    if (choice == 0 || !question->prepare)
        return true;
    if (!self->unfit[choice] && !question->prepare(context, choice))
        self->unfit[choice] = true;
    return !self->unfit[choice];
}

bool brt_tune_large(const brt_question *question, brt_attempt *attempt, void *context,
                    brt_error *error)
{
    brt_device *device = question->record->device;
    pthread_mutex_lock(&device->tuner.lock);
    contest *self = find_contest(device, question);
    int choice = self ? self->winner : 0;
    bool is_trial = self && choice == UNDECIDED;
    if (is_trial)
        choice = (int)(self->begun++ % (unsigned)question->candidates);
    pthread_mutex_unlock(&device->tuner.lock);
    if (!is_fit(question, self, context, choice)) {
        if (is_trial)
            note_time(device, question, self, choice, INFINITY);
        return attempt(context, 0, error);
    }
    if (!is_trial)
        return attempt(context, choice, error);

    if (!device->backend->finish(device, error))
        return false;
    double start = brt_seconds();
    bool succeeded = attempt(context, choice, error) && device->backend->finish(device, error);
    note_time(device, question, self, choice, succeeded ? brt_seconds() - start : INFINITY);
    return succeeded;
}

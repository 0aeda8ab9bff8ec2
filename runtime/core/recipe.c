/* The recipes form trees, since each has one consumer at most. One lock guards them all, but is
 * not held while they run: a thread marks a whole tree busy, or else waits for it. */
#include "core/recipe.h"

#include "core/backend.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MOST_RECIPES = 64,
    MOST_HELD = 2, /* the memory that only a recipe keeps alive, as a multiple of its result */
};

typedef struct brt_recipe {
    struct brt_recipe *older;
    size_t serial;
    brt_record *record;
    brt_buffer *result; /* counted by the record */
    brt_weight weight;
    bool absorbed, busy;
    bool quiet; /* its failure only spoils the result */
} recipe;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;
static recipe *newest;
static size_t recipe_count, last_serial, launches_running;
static atomic_size_t unabsorbed_count;
static atomic_bool untidy;

/* A recipe that fork copied half run would stay so in the child. */
static void before_fork(void)
{
    pthread_mutex_lock(&lock);
    while (launches_running > 0)
        pthread_cond_wait(&freed, &lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

static void enter_child(void)
{
    pthread_cond_init(&freed, NULL);
    for (recipe *each = newest; each; each = each->older)
        each->busy = false;
    after_fork();
}

static void guard_fork(void)
{
    pthread_atfork(before_fork, after_fork, enter_child);
}

static void enter(void)
{
    static pthread_once_t guarded = PTHREAD_ONCE_INIT;
    pthread_once(&guarded, guard_fork);
    pthread_mutex_lock(&lock);
}

static void add_holds(const brt_record *record, int change)
{
    for (int i = 0; i < record->binding_count; i++)
        if (record->bindings[i].region.buffer)
            record->bindings[i].region.buffer->holds += (unsigned)change;
}

static void discard(recipe *self)
{
    recipe **link = &newest;
    while (*link != self)
        link = &(*link)->older;
    *link = self->older;
    recipe_count--;
    if (!self->absorbed)
        unabsorbed_count--;
    atomic_store(&self->result->recipe, NULL);
    add_holds(self->record, -1);
    brt_record_release(self->record);
    free(self->record);
    free(self);
}

/* Consumers are newer than their producers, so one walk frees a whole tree. */
static void collect_garbage(void)
{
    for (recipe *each = newest, *next; each; each = next) {
        next = each->older;
        if (!each->busy && atomic_load(&each->result->references) == 1)
            discard(each);
    }
}

static void leave(void)
{
    collect_garbage();
    pthread_mutex_unlock(&lock);
}

/* The buffer that a record reads through an argument, or NULL. Each is given once. */
static brt_buffer *source_of(const brt_record *record, int index)
{
    brt_buffer *buffer = record->bindings[index].region.buffer;
    for (int i = 0; i < index; i++)
        if (record->bindings[i].region.buffer == buffer)
            return NULL;
    return brt_is_written(record->kernel->parameters[index].role) ? NULL : buffer;
}

static recipe *producer_of(const brt_record *record, int index)
{
    const brt_buffer *buffer = record->bindings[index].region.buffer;
    bool is_source = buffer && !brt_is_written(record->kernel->parameters[index].role);
    return is_source ? atomic_load(&buffer->recipe) : NULL;
}

static bool has_busy_producer(const brt_record *record)
{
    for (int i = 0; i < record->binding_count; i++) {
        const recipe *producer = producer_of(record, i);
        if (producer && (producer->busy || has_busy_producer(producer->record)))
            return true;
    }
    return false;
}

/* Links the record to its producers and marks them busy, or undoes that. */
static void claim_producers(brt_record *record, bool claims)
{
    for (int i = 0; i < record->binding_count; i++) {
        recipe *producer = producer_of(record, i);
        record->bindings[i].producer = producer && claims ? producer->record : NULL;
        if (producer && producer->busy != claims) {
            producer->busy = claims;
            claim_producers(producer->record, claims);
        }
    }
}

static bool check_sources(const brt_record *record, brt_error *error)
{
    for (int i = 0; i < record->binding_count; i++) {
        const brt_buffer *source = source_of(record, i);
        const char *name = record->kernel->parameters[i].name;
        if (source && !brt_check_unspoiled(source, "argument", name, error))
            return false;
    }
    return true;
}

static bool can_fuse(const brt_record *record)
{
    const brt_record *steps[BRT_MOST_STEPS];
    brt_error ignored;
    int count = brt_list_steps(record, steps);
    for (int i = 0; i < count - 1; i++)
        if (!check_sources(steps[i], &ignored))
            return false;
    return count == 1 || record->device->backend->can_fuse(record);
}

static void store(brt_buffer *);

/* What cannot run as one runs in parts, so that a failure is blamed on the call that causes it. */
static bool run(brt_record *record, brt_error *error)
{
    for (;;) {
        while (has_busy_producer(record))
            pthread_cond_wait(&freed, &lock);
        if (!check_sources(record, error))
            return false;
        claim_producers(record, true);
        launches_running++;
        pthread_mutex_unlock(&lock);
        bool fuses = can_fuse(record), succeeded = fuses && brt_run(record, error);
        pthread_mutex_lock(&lock);
        launches_running--;
        claim_producers(record, false);
        pthread_cond_broadcast(&freed);
        if (fuses)
            return succeeded;
        for (int i = 0; i < record->binding_count; i++)
            if (producer_of(record, i))
                store(record->bindings[i].region.buffer);
    }
}

/* Runs a recipe, or waits a while for the thread that has it. Either way the recipes may change,
 * so the caller looks again. */
static void advance(recipe *self)
{
    if (self->busy) {
        pthread_cond_wait(&freed, &lock);
        return;
    }
    brt_error error;
    self->busy = true;
    if (!run(self->record, &error)) {
        brt_buffer_spoil(self->result, brt_blame(self->record->kernel->name, self->record->site));
        if (!self->quiet)
            brt_keep_late_failure(self->record, &error);
    }
    discard(self);
    collect_garbage();
    pthread_cond_broadcast(&freed);
}

static void store(brt_buffer *buffer)
{
    for (recipe *own; (own = atomic_load(&buffer->recipe));)
        advance(own);
}

typedef bool recipe_test(const recipe *, const void *subject);

/* Stores those that pass the test, oldest first. Recipes that no stream names are left to their
 * consumers, and those that other threads add meanwhile are left out. */
static void store_each(recipe_test *test, const void *subject)
{
    for (size_t serial = last_serial;;) {
        recipe *oldest = NULL;
        for (recipe *each = newest; each; each = each->older)
            if (each->serial <= serial && !each->result->abandoned && test(each, subject))
                oldest = each;
        if (!oldest)
            return;
        advance(oldest);
    }
}

static bool is_one_too_many(const recipe *self, const void *unused)
{
    (void)self, (void)unused;
    return recipe_count > MOST_RECIPES;
}

static bool is_unabsorbed(const recipe *self, const void *unused)
{
    (void)unused;
    return !self->absorbed;
}

static bool reads(const recipe *self, const void *buffer)
{
    for (int i = 0; i < self->record->binding_count; i++) {
        const recipe *producer = producer_of(self->record, i);
        if (source_of(self->record, i) == buffer || (producer && reads(producer, buffer)))
            return true;
    }
    return false;
}

/* Such a one has to run in any case, and takes no more memory if it does so now. */
static bool is_ready_reader(const recipe *self, const void *buffer)
{
    return !self->absorbed && !self->busy && self->result->memory && reads(self, buffer);
}

static size_t count_held_bytes(const recipe *self)
{
    size_t bytes = 0;
    for (int i = 0; i < self->record->binding_count; i++) {
        const brt_buffer *source = source_of(self->record, i);
        if (source && brt_has_recipe(source))
            bytes += count_held_bytes(source->recipe);
        else if (source && source->abandoned)
            bytes += source->bytes;
    }
    return bytes;
}

static bool holds_too_much(const recipe *self, const void *unused)
{
    (void)unused;
    return count_held_bytes(self) / MOST_HELD > self->result->bytes;
}

bool brt_defer(const brt_record *record, brt_weight weight)
{
    recipe *self = malloc(sizeof *self);
    brt_record *copy = self ? brt_record_copy(record) : NULL;
    if (!copy) {
        free(self);
        return false;
    }
    brt_buffer *result = copy->bindings[brt_find_role(copy->kernel, BRT_ROLE_OUTPUT)].region.buffer;
    result->blank = false;
    add_holds(copy, 1);
    enter();
    *self = (recipe){newest, ++last_serial, copy, result, weight, .quiet = brt_errors_are_caught()};
    newest = self;
    recipe_count++;
    unabsorbed_count++;
    atomic_store(&result->recipe, self);
    if (recipe_count > MOST_RECIPES)
        store_each(is_one_too_many, NULL);
    leave();
    return true;
}

bool brt_run_fused(brt_record *record, brt_error *error)
{
    enter();
    bool succeeded = run(record, error);
    leave();
    return succeeded;
}

static bool add_weight(brt_weight *total, brt_weight more, brt_weight most)
{
    brt_weight sum = {total->steps + more.steps, total->cost + more.cost,
                      total->argument_bytes + more.argument_bytes};
    if (sum.steps > most.steps || sum.cost > most.cost || sum.argument_bytes > most.argument_bytes)
        return false;
    *total = sum;
    return true;
}

bool brt_absorb(brt_buffer *buffer, brt_weight *weight, brt_weight most)
{
    enter();
    recipe *own = atomic_load(&buffer->recipe);
    bool absorbs = own && !own->absorbed && !own->busy && add_weight(weight, own->weight, most);
    if (absorbs) {
        own->absorbed = true;
        unabsorbed_count--;
        brt_buffer_vacate(buffer);
    }
    leave();
    return absorbs;
}

bool brt_store(brt_buffer *buffer)
{
    if (!brt_has_recipe(buffer))
        return false;
    enter();
    bool was_absorbed = buffer->recipe && buffer->recipe->absorbed;
    store(buffer);
    leave();
    return was_absorbed;
}

void brt_store_readers(const brt_buffer *buffer)
{
    enter();
    size_t bytes = 0;
    for (const recipe *each = newest; each; each = each->older)
        if (!each->result->abandoned && reads(each, buffer))
            bytes += each->result->bytes;
    if (bytes <= buffer->bytes)
        store_each(reads, buffer);
    leave();
}

static void hand_over(brt_buffer *buffer, brt_buffer *heir)
{
    if (heir && atomic_load(&buffer->references) == 1) {
        heir->memory = buffer->memory;
        buffer->memory = NULL;
    }
    buffer->abandoned = true;
    brt_buffer_release(buffer);
}

void brt_abandon(brt_buffer *buffer, brt_buffer *heir)
{
    if (!brt_is_held(buffer)) {
        hand_over(buffer, heir);
        return;
    }
    enter();
    for (recipe *own; (own = atomic_load(&buffer->recipe)) && !own->absorbed;)
        advance(own);
    if (heir)
        store_each(is_ready_reader, buffer);
    hand_over(buffer, heir);
    untidy = true;
    leave();
}

void brt_collect_recipes(void)
{
    enter();
    leave();
}

void brt_tidy_recipes(void)
{
    if (!atomic_load_explicit(&untidy, memory_order_relaxed))
        return;
    enter();
    untidy = false;
    store_each(holds_too_much, NULL);
    leave();
}

void brt_flush_recipes(void)
{
    brt_tidy_recipes();
    if (unabsorbed_count == 0)
        return;
    enter();
    store_each(is_unabsorbed, NULL);
    leave();
}

static bool is_any(const recipe *self, const void *unused)
{
    (void)self, (void)unused;
    return true;
}

void brt_store_all_recipes(void)
{
    brt_flush_recipes();
    enter();
    store_each(is_any, NULL);
    leave();
}

void brt_edit_recipes(void (*edit)(brt_record *))
{
    enter();
    for (recipe *each = newest; each; each = each->older)
        if (!each->busy)
            edit(each->record);
    pthread_mutex_unlock(&lock); /* leave() could free buffers */
}

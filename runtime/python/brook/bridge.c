/* The C side of the package; _bridge.py is the other. It is compiled against the installed
 * toolchain, so Python knows nothing of the runtime's layouts. Each function runs without the GIL,
 * and returns the runtime's messages or NULL. No Python code runs within the runtime. */
#include <brook/private/cxx.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { RANK = 4, LOCKS = 64 };

/* A stream; else a dense array; else, at rank 0, memory that the runtime takes as it is. */
typedef struct place {
    brt_stream stream;
    char *memory;
    int lock; /* a stream's, which its views share */
    int rank;
    long long extents[RANK];
} place;

/* For each argument there follows a place, or a constant's bytes in whole words of 8. */
typedef struct request {
    const brt_kernel *kernel;
    const char *file;
    long long line;
    char arguments[];
} request;

/* A bit for each lock. Threads that race for a stream take turns, where in C they might crash. */
typedef struct claim {
    uint64_t used, written;
} claim;

/* An operation whose arrays stand in as streams. */
typedef struct operation {
    brt_site site;
    int count;
    const brt_parameter *parameters;
    const place **places; /* NULL for a constant */
    brt_argument *arguments;
    claim claim;
} operation;

static const brt_site nowhere;
static pthread_rwlock_t locks[LOCKS];
static _Thread_local struct {
    bool is_listening;
    size_t length;
    char text[16384];
} errors;

static void receive(const char *message)
{
    if (!errors.is_listening) { /* other code in the process has called the runtime */
        fprintf(stderr, "%s\n", message);
        return;
    }
    snprintf(errors.text + errors.length, sizeof errors.text - errors.length, "%s%s",
             errors.length ? "\n" : "", message);
    errors.length = strlen(errors.text);
}

static void reset_locks(void)
{
    for (int i = 0; i < LOCKS; i++)
        pthread_rwlock_init(&locks[i], NULL);
}

__attribute__((constructor)) static void start(void)
{
    reset_locks();
    pthread_atfork(NULL, NULL, reset_locks);
    brt_set_error_handler(receive);
}

static claim claim_too(claim others, const place *at, bool writes)
{
    uint64_t bit = at && at->stream ? (uint64_t)1 << at->lock % LOCKS : 0;
    return (claim){others.used | bit, others.written | (writes ? bit : 0)};
}

static claim enter(claim wanted)
{
    for (uint64_t left = wanted.used; left; left &= left - 1) {
        int i = __builtin_ctzll(left);
        (wanted.written >> i & 1 ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&locks[i]);
    }
    errors.is_listening = true;
    errors.length = 0;
    return wanted;
}

static claim enter_with(const place *at, bool writes)
{
    return enter(claim_too((claim){0}, at, writes));
}

static const char *leave(claim held)
{
    for (uint64_t left = held.used; left; left &= left - 1)
        pthread_rwlock_unlock(&locks[__builtin_ctzll(left)]);
    errors.is_listening = false;
    return errors.length ? errors.text : NULL;
}

/* Arrays as streams. */

static bool is_written(const brt_parameter *parameter)
{
    return parameter->role == BRT_ROLE_OUTPUT || parameter->role == BRT_ROLE_SCATTER ||
           parameter->role == BRT_ROLE_REDUCE || parameter->role == BRT_ROLE_VOUT;
}

static bool is_read(const brt_parameter *parameter)
{
    if (parameter->role == BRT_ROLE_OUTPUT)
        return parameter->flags & BRT_PARAMETER_READS_OLD;
    return parameter->role != BRT_ROLE_REDUCE;
}

static bool is_array(const place *at)
{
    return at && !at->stream && at->rank > 0;
}

static uintptr_t end_of(const operation *self, int index)
{
    const place *at = self->places[index];
    size_t bytes = self->parameters[index].type.size;
    for (int d = 0; d < at->rank; d++)
        bytes *= (size_t)at->extents[d];
    return (uintptr_t)at->memory + bytes;
}

static bool overlap(const operation *self, int a, int b)
{
    return is_array(self->places[b]) && (uintptr_t)self->places[a]->memory < end_of(self, b) &&
           (uintptr_t)self->places[b]->memory < end_of(self, a);
}

static bool coincide(const operation *self, int a, int b)
{
    return memcmp(self->places[a], self->places[b], sizeof(place)) == 0 &&
           self->parameters[a].type.scalar == self->parameters[b].type.scalar &&
           self->parameters[a].type.size == self->parameters[b].type.size;
}

/* An array that partly overlaps a written one is copied. */
static bool can_wrap(const operation *self, int index)
{
    const char *runtime = brt_runtime_name();
    if (!runtime || strcmp(runtime, "cpu") != 0)
        return false;
    for (int i = 0; i < self->count; i++)
        if (is_written(&self->parameters[i]) && overlap(self, index, i) &&
            !coincide(self, index, i))
            return false;
    return true;
}

static brt_stream stand_in(const operation *self, int index)
{
    const place *at = self->places[index];
    const brt_parameter *parameter = &self->parameters[index];
    if (can_wrap(self, index)) {
        for (int i = 0; i < index; i++)
            if (self->places[i] && coincide(self, index, i))
                return brt_retain(self->arguments[i].stream);
        return brt_wrap(self->site, "array", parameter->type, at->rank, at->extents, at->memory);
    }
    brt_stream stream = brt_declare(self->site, "array", parameter->type, at->rank, at->extents);
    if (stream && is_read(parameter))
        brt_read(self->site, stream, at->memory);
    return stream;
}

static bool open_operation(operation *self)
{
    for (int i = 0; i < self->count; i++)
        self->claim = claim_too(self->claim, self->places[i], is_written(&self->parameters[i]));
    enter(self->claim);
    for (int i = 0; i < self->count; i++) {
        const place *at = self->places[i];
        if (is_array(at))
            self->arguments[i] = (brt_argument){.stream = errors.length ? NULL : stand_in(self, i)};
        else if (at)
            self->arguments[i] = (brt_argument){.stream = at->stream, .host = at->memory};
    }
    return errors.length == 0;
}

static const char *close_operation(const operation *self)
{
    for (int i = 0; i < self->count; i++) {
        if (!is_array(self->places[i]))
            continue;
        if (!errors.length && is_written(&self->parameters[i]) && !can_wrap(self, i))
            brt_write(self->site, self->arguments[i].stream, self->places[i]->memory);
        brt_release(self->arguments[i].stream);
    }
    return leave(self->claim);
}

/* Operations on streams or arrays. */

bool bridge_reads(const brt_kernel *kernel, int parameter)
{
    return is_read(&kernel->parameters[parameter]);
}

bool bridge_prints(const brt_kernel *kernel)
{
    return kernel->reporter;
}

const char *bridge_call(request *call)
{
    const brt_kernel *kernel = call->kernel;
    int count = kernel->parameter_count - !!(kernel->flags & BRT_KERNEL_REDUCTION);
    const place *places[count];
    brt_argument arguments[count];
    char *next = call->arguments;
    for (int i = 0; i < count; i++) {
        bool is_constant = kernel->parameters[i].role == BRT_ROLE_CONSTANT;
        places[i] = is_constant ? NULL : (const place *)next;
        arguments[i] = (brt_argument){.host = next};
        next += is_constant ? (kernel->parameters[i].type.size + 7UL) / 8 * 8 : sizeof(place);
    }
    brt_site site = {call->file, (int)call->line};
    operation self = {site, count, kernel->parameters, places, arguments, {0}};
    if (open_operation(&self))
        brt_call(site, kernel, arguments);
    if (kernel->reporter)
        fflush(stdout);
    return close_operation(&self);
}

const char *bridge_scan(const place *target, brt_scalar scalar, unsigned size, const place *source,
                        brt_scalar source_scalar, unsigned source_size, const brt_kernel *reduction,
                        const void *first)
{
    brt_type type = {scalar, size};
    brt_parameter parameters[] = {{.role = BRT_ROLE_OUTPUT, .type = type},
                                  {.role = BRT_ROLE_INPUT, .type = {source_scalar, source_size}}};
    brt_argument streams[2] = {0};
    operation self = {nowhere, 2, parameters, (const place *[]){target, source}, streams, {0}};
    bool is_open = open_operation(&self);
    if (is_open && first)
        brt_scan_exclusive(nowhere, streams[0].stream, streams[1].stream, reduction, type, first);
    else if (is_open)
        brt_scan_inclusive(nowhere, streams[0].stream, streams[1].stream, reduction);
    return close_operation(&self);
}

const char *bridge_sort(const place *keys, brt_scalar key_scalar, unsigned key_size,
                        const place *values, brt_scalar value_scalar, unsigned value_size)
{
    brt_parameter parameters[] = {{.role = BRT_ROLE_SCATTER, .type = {key_scalar, key_size}},
                                  {.role = BRT_ROLE_SCATTER, .type = {value_scalar, value_size}}};
    brt_argument streams[2] = {0};
    operation self = {nowhere, 2, parameters, (const place *[]){keys, values}, streams, {0}};
    bool is_open = open_operation(&self);
    if (is_open && values)
        brt_sort_by(nowhere, streams[0].stream, streams[1].stream);
    else if (is_open)
        brt_sort(nowhere, streams[0].stream);
    return close_operation(&self);
}

/* Operations on streams alone. */

/* With bounds, it is an iterator. */
const char *bridge_declare(brt_stream *made, const place *shape, brt_scalar scalar, unsigned size,
                           const void *low, const void *high)
{
    claim held = enter((claim){0});
    brt_type type = {scalar, size};
    if (low)
        *made =
            brt_declare_iterator(nowhere, "iterator", type, shape->rank, shape->extents, low, high);
    else
        *made = brt_declare(nowhere, "Stream", type, shape->rank, shape->extents);
    return leave(held);
}

const char *bridge_view(brt_stream *made, const place *parent, const long long corners[2 * RANK])
{
    claim held = enter_with(parent, false);
    *made = brt_view(nowhere, parent->stream, 2 * RANK, corners);
    return leave(held);
}

const char *bridge_release(const place *at)
{
    claim held = enter((claim){0});
    brt_release(at->stream);
    return leave(held);
}

const char *bridge_measure(const place *at, long long extents[RANK])
{
    claim held = enter_with(at, false);
    for (int d = 0; d < RANK; d++)
        extents[RANK - 1 - d] = brt_extent(nowhere, at->stream, d);
    return leave(held);
}

const char *bridge_count_pushed(const place *at, long long *count)
{
    claim held = enter_with(at, false);
    *count = brt_pushed(nowhere, at->stream);
    return leave(held);
}

const char *bridge_restore_pushed(const place *at, long long count)
{
    claim held = enter_with(at, true);
    brt_restore_pushed(nowhere, at->stream, count);
    return leave(held);
}

const char *bridge_transfer(const place *at, void *memory, long long count, bool is_upload)
{
    claim held = enter_with(at, is_upload);
    if (brt_count(nowhere, at->stream) != count)
        brt_raise(nowhere, "Stream", "another thread has changed its size");
    else if (is_upload)
        brt_read(nowhere, at->stream, memory);
    else
        brt_write(nowhere, at->stream, memory);
    return leave(held);
}

const char *bridge_copy(const place *target, const place *source)
{
    claim held = enter(claim_too(claim_too((claim){0}, target, true), source, false));
    brt_copy(nowhere, target->stream, source->stream);
    return leave(held);
}

const char *bridge_fill(const place *at, brt_scalar scalar, unsigned size, const void *value)
{
    claim held = enter_with(at, true);
    brt_fill(nowhere, at->stream, (brt_type){scalar, size}, value);
    return leave(held);
}

const char *bridge_finish(void)
{
    claim held = enter((claim){0});
    brt_finish();
    return leave(held);
}

/* The runtime names a call's file until the process ends, which is after Python has. */
const char *bridge_keep(const char *text)
{
    return strdup(text);
}

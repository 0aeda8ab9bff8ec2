/* The table of handles. Its slots are never freed, so any handle can be looked up at any time, and
 * it takes no lock, so a fork cannot leave one held. */
#include "core/handle.h"

#include <brook/private/call.h>
#include <stdint.h>
#include <stdlib.h>

/* Two halves of a word, which change in one atomic step. */
typedef uint64_t pair;

static pair pair_of(uint32_t high, uint32_t low)
{
    return (pair)high << 32 | low;
}

static uint32_t high_half(pair both)
{
    return (uint32_t)(both >> 32);
}

static uint32_t low_half(pair both)
{
    return (uint32_t)both;
}

/* Threads that use different streams share no cache line. */
typedef struct brt_slot {
    _Alignas(64) _Atomic pair state; /* the generation, and the program's counts on its handle */
    atomic_uint users;               /* one for all those counts, and one for each borrower */
    _Atomic uint32_t next_free;
    uint32_t number;
    brt_window *window;
} slot;

/* Slots are numbered from the size of the first block, and each block doubles the numbers. */
enum { FIRST_NUMBER = 256 };

static slot first_block[FIRST_NUMBER];
static _Atomic(slot *) blocks[32]; /* the others, by a number's highest bit */
static _Atomic uint64_t next_number = FIRST_NUMBER;
/* A count of its changes, so that no thread mistakes an old top for the present one; and the top.
 */
static _Atomic pair free_slots;

static int highest_bit(uint32_t number)
{
    return 31 - __builtin_clz(number | 1);
}

static slot *find_slot(uint32_t number)
{
    if (number - FIRST_NUMBER < FIRST_NUMBER)
        return &first_block[number - FIRST_NUMBER];
    int bit = highest_bit(number);
    slot *block = atomic_load_explicit(&blocks[bit], memory_order_acquire);
    return block ? &block[number - (1U << bit)] : NULL;
}

static void add_block(int bit)
{
    size_t bytes = sizeof(slot) << bit;
    slot *block = aligned_alloc(_Alignof(slot), bytes), *none = NULL;
    if (block && !atomic_compare_exchange_strong(&blocks[bit], &none, memset(block, 0, bytes)))
        free(block);
}

static slot *new_slot(void)
{
    uint64_t next = atomic_fetch_add(&next_number, 1);
    if (next > UINT32_MAX)
        return NULL;
    uint32_t number = (uint32_t)next;
    if (!find_slot(number))
        add_block(highest_bit(number));
    slot *fresh = find_slot(number);
    if (fresh)
        fresh->number = number;
    return fresh;
}

static slot *take_slot(void)
{
    for (pair top = atomic_load(&free_slots); low_half(top);) {
        slot *found = find_slot(low_half(top));
        pair rest = pair_of(high_half(top) + 1, atomic_load(&found->next_free));
        if (atomic_compare_exchange_weak(&free_slots, &top, rest))
            return found;
    }
    return new_slot();
}

/* A slot that has run out of generations is not used again. */
static __attribute__((noinline)) void vacate(slot *self)
{
    brt_window *window = self->window;
    if (high_half(atomic_load(&self->state)) < UINT32_MAX) {
        pair top = atomic_load(&free_slots);
        do
            atomic_store_explicit(&self->next_free, low_half(top), memory_order_relaxed);
        while (!atomic_compare_exchange_weak(&free_slots, &top,
                                             pair_of(high_half(top) + 1, self->number)));
    }
    brt_window_release(window);
}

static void stop_using(slot *self)
{
    if (atomic_fetch_sub_explicit(&self->users, 1, memory_order_acq_rel) == 1)
        vacate(self);
}

brt_stream brt_issue(brt_window *window, brt_error *error)
{
    slot *self = take_slot();
    if (!self) {
        brt_window_release(window);
        brt_describe(error, "out of memory");
        return NULL;
    }
    uint32_t generation = high_half(atomic_load(&self->state)) + 1;
    window->slot = self;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed */
    window->handle = (brt_stream)pair_of(generation, self->number);
    self->window = window;
    atomic_store_explicit(&self->users, 1, memory_order_release);
    atomic_store_explicit(&self->state, pair_of(generation, 1), memory_order_release);
    return window->handle;
}

static slot *slot_of(brt_stream handle)
{
    return find_slot(low_half((pair)handle));
}

static bool is_live(brt_stream handle, pair state)
{
    return high_half(state) == high_half((pair)handle) && low_half(state) > 0;
}

brt_window *brt_try_borrowing(brt_stream handle)
{
    slot *self = slot_of(handle);
    if (!self || !is_live(handle, atomic_load(&self->state)))
        return NULL;
    unsigned users = atomic_load_explicit(&self->users, memory_order_relaxed);
    do
        if (users == 0)
            return NULL;
    while (!atomic_compare_exchange_weak(&self->users, &users, users + 1));
    /* The slot may have passed to another stream since the first look. */
    if (is_live(handle, atomic_load(&self->state)))
        return self->window;
    stop_using(self);
    return NULL;
}

void brt_give_back(brt_window *const *window)
{
    if (*window)
        stop_using((*window)->slot);
}

const char *brt_fault_of_handle(brt_stream handle)
{
    if (!handle)
        return "is null";
    const slot *self = slot_of(handle);
    uint32_t generation = high_half((pair)handle);
    if (!self || generation == 0 || generation > high_half(atomic_load(&self->state)))
        return "is no stream's handle, but an address or a value that was never set";
    return "has been released, by brt_release or at the end of its scope; a brt_stream that "
           "outlives it needs a count of its own, from brt_retain";
}

static void report_fault(brt_site site, brt_stream handle, const char *function, const char *role)
{
    brt_error error;
    brt_describe(&error, "the %s %s", role, brt_fault_of_handle(handle));
    brt_report(site, &error, "%s", function);
}

brt_window *brt_borrow(brt_site site, brt_stream handle, const char *function, const char *role)
{
    brt_window *window = brt_try_borrowing(handle);
    if (!window)
        report_fault(site, handle, function, role);
    return window;
}

/* Returns the counts that there were before, or 0 for a handle that has none. */
static uint32_t change_count(brt_stream handle, int change)
{
    slot *self = slot_of(handle);
    for (pair state = self ? atomic_load(&self->state) : 0; is_live(handle, state);)
        if (atomic_compare_exchange_weak(&self->state, &state, state + (pair)change))
            return low_half(state);
    return 0;
}

brt_stream brt_retain_at(brt_site site, brt_stream handle)
{
    if (!handle || change_count(handle, 1) > 0)
        return handle;
    report_fault(site, handle, "keeping a stream", "stream");
    return NULL;
}

static void release(brt_site site, brt_stream handle, const char *function)
{
    if (!handle)
        return;
    uint32_t counts = change_count(handle, -1);
    if (counts == 0)
        report_fault(site, handle, function, "stream");
    else if (counts == 1)
        stop_using(slot_of(handle));
}

void brt_release_at(brt_site site, brt_stream handle)
{
    release(site, handle, "releasing a stream");
}

brt_stream(brt_retain)(brt_stream handle)
{
    return brt_retain_at((brt_site){0}, handle);
}

void(brt_release)(brt_stream handle)
{
    brt_release_at((brt_site){0}, handle);
}

void brt_leave_scope(brt_stream *variable)
{
    release((brt_site){0}, *variable, "the end of a stream's scope");
}

brt_stream brt_assign_at(brt_site site, brt_stream *target, brt_stream source)
{
    brt_stream old = *target, held = brt_retain_at(site, source);
    *target = held;
    brt_release_at(site, old);
    return held;
}

brt_stream brt_assign(brt_stream *target, brt_stream source)
{
    return brt_assign_at((brt_site){0}, target, source);
}

void brt_swap(brt_stream *a, brt_stream *b)
{
    brt_stream held = *a;
    *a = *b;
    *b = held;
}

#include "cpu/carry.h"

#include "core/shape.h"

#include <brook/private/atomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LET_GO = 64, /* of one float by all threads: 4e-6 of it at worst */
    LEAST_COUNTS = 64,
    MOST_COUNTS = 1 << 20,
    SPARSENESS = 8,               /* so that few counts run out by chance */
    MOST_UNSHARED_SUMS = 1 << 14, /* that one thread may get through before the others wake */
    EXPONENT_BITS = 0x7f800000,
};

static uint8_t most_let_go(int threads)
{
    return (uint8_t)brt_max(MOST_LET_GO / (size_t)threads, 1);
}

size_t brt_carrier_room(size_t sums, int threads)
{
    size_t share = brt_max(sums / (size_t)threads, brt_min(sums, MOST_UNSHARED_SUMS));
    size_t wanted = share / most_let_go(threads) * SPARSENESS, counts = LEAST_COUNTS;
    while (counts < brt_min(wanted, MOST_COUNTS))
        counts *= 2;
    return counts;
}

static atomic_uint *find_words(brt_carries *carries)
{
    atomic_uint *words = atomic_load_explicit(&carries->words, memory_order_acquire);
    if (words || atomic_load(&carries->lacks_memory))
        return words;
    atomic_uint *fresh = calloc(carries->bytes, 1);
    if (!fresh)
        atomic_store(&carries->lacks_memory, true);
    else if (atomic_compare_exchange_strong(&carries->words, &words, fresh))
        return fresh;
    free(fresh);
    return words;
}

/* Returns whether it overflowed. */
static bool add_to_carry(const brt_carrier *self, atomic_uint *carry, int32_t part)
{
    uint32_t old;
    if (self->is_shared) {
        old = atomic_fetch_add_explicit(carry, (uint32_t)part, memory_order_relaxed);
    } else {
        old = atomic_load_explicit(carry, memory_order_relaxed);
        atomic_store_explicit(carry, old + (uint32_t)part, memory_order_relaxed);
    }
    int32_t sum;
    return __builtin_add_overflow((int32_t)old, part, &sum);
}

static void make_up(brt_losses *losses, char *leaf, float a, float b)
{
    brt_carrier *self = (brt_carrier *)losses;
    size_t word = (size_t)(leaf - self->carries->corner) / sizeof(float);
    uint8_t *let_go = &self->let_go[word * 0x9e3779b97f4a7c15U >> 40 & self->mask];
    if (*let_go < self->most_let_go) {
        ++*let_go;
        return;
    }
    atomic_uint *words = find_words(self->carries);
    uint32_t exponent = brt_bits_f32_i32(a + b) & EXPONENT_BITS;
    double place = brt_load_f32((const char *)&exponent, 0, 0, 0) * 0x1p-23;
    int32_t part = (int32_t)brt_ftos_f64_i32(BRT_LOST(a, b) / place * 0x1p32);
    if (words && add_to_carry(self, &words[word], part))
        brt_atomic_add_f32(leaf, 0, 0, (brt_sharing){self->is_shared, losses}, 0,
                           (float)(part < 0 ? -place : place), true);
}

brt_carrier brt_carrier_start(brt_carries *carries, int threads, char *room, size_t room_bytes)
{
    return (brt_carrier){.losses = {make_up},
                         .carries = carries,
                         .is_shared = threads > 1,
                         .let_go = memset(room, 0, room_bytes),
                         .most_let_go = most_let_go(threads),
                         .mask = room_bytes - 1};
}

/* Runs a stager and packs its pushes. Threads take the chunks of the launch in order. Each packs
 * its chunk in the cache, learns from the chunk before where its pushes go, and copies them there.
 * That chunk is in the hands of a running thread, so the wait is short. */
#include "core/pushing.h"
#include "cpu/pack.h"
#include "cpu/walk.h"

#include <sched.h>
#include <string.h>

enum { BLOCK_BYTES = 4 << 10, BLOCKS_IN_CHUNK = 16, SPINS = 1000 };

typedef struct progress {
    atomic_size_t taken, placed; /* chunks; the totals are those of the placed ones */
    atomic_bool overflows;
} progress;

typedef struct plan {
    brt_pushing *pushing;
    progress *progress;
    brt_walk walk;
    brt_isa isa;
    size_t size;         /* of an element of the stager's output */
    size_t block, chunk; /* positions */
} plan;

/* The pushes of one chunk to one outlet. */
typedef struct parcel {
    char *start, *end; /* in scratch memory, or already in the target */
    char *place;
} parcel;

static size_t block_bytes(const plan *self)
{
    return brt_round_up((self->block + BRT_MAX_GANG) * self->size + BRT_PACK_SLACK, BRT_CACHE_LINE);
}

static size_t parcel_bytes(const plan *self, const brt_outlet *outlet)
{
    size_t most = self->chunk * (size_t)outlet->shelf.capacity * outlet->target.element_size;
    return brt_round_up(most + BRT_PACK_SLACK, BRT_CACHE_LINE);
}

static char *next_place(const brt_outlet *outlet)
{
    return brt_host_corner(&outlet->target) + outlet->total * outlet->target.element_size;
}

/* A chunk that already knows its place is packed there. */
static void open_parcels(const plan *self, size_t chunk, char *room, parcel *parcels)
{
    bool knows_place = atomic_load(&self->progress->placed) == chunk;
    for (int i = 0; i < self->pushing->outlet_count; i++) {
        const brt_outlet *outlet = &self->pushing->outlets[i];
        const brt_region *target = &outlet->target;
        size_t bytes = parcel_bytes(self, outlet);
        bool is_direct =
            knows_place && bytes <= (target->extent[0] - outlet->total) * target->element_size;
        parcels[i].start = parcels[i].end = is_direct ? next_place(outlet) : room;
        room += bytes;
    }
}

/* Returns false if a shelf was too small. */
static bool pack_chunk(const plan *self, brt_walker *walker, size_t chunk, char *block,
                       parcel *parcels)
{
    const brt_pushing *pushing = self->pushing;
    size_t end = brt_min((chunk + 1) * self->chunk, pushing->positions);
    for (size_t first = chunk * self->chunk; first < end; first += self->block) {
        size_t count = brt_min(self->block, end - first);
        brt_walker_run(walker, first, count, block);
        for (int i = 0; i < pushing->outlet_count; i++) {
            const brt_outlet *outlet = &pushing->outlets[i];
            brt_shelves shelves = {block, count, self->size, outlet->shelf,
                                   outlet->target.element_size};
            parcels[i].end = brt_pack(parcels[i].end, &shelves, self->isa);
            if (!parcels[i].end)
                return false;
        }
    }
    return true;
}

/* Returns false if the call overflows. */
static bool find_places(const plan *self, size_t chunk, parcel *parcels)
{
    progress *shared = self->progress;
    for (int spin = 0; atomic_load(&shared->placed) != chunk; spin += spin < SPINS) {
        if (atomic_load(&shared->overflows))
            return false;
        if (spin == SPINS)
            sched_yield();
    }
    for (int i = 0; i < self->pushing->outlet_count; i++) {
        brt_outlet *outlet = &self->pushing->outlets[i];
        parcels[i].place = next_place(outlet);
        outlet->total += (size_t)(parcels[i].end - parcels[i].start) / outlet->target.element_size;
        if (outlet->total > outlet->target.extent[0])
            return false;
    }
    atomic_store(&shared->placed, chunk + 1);
    return true;
}

/* The pool's indices only say how many chunks to take. */
static void push_chunks(const void *context, size_t first, size_t end, char *scratch)
{
    const plan *self = context;
    const brt_pushing *pushing = self->pushing;
    brt_walker *walker = brt_walker_start(&self->walk, scratch);
    char *block = scratch + self->walk.scratch_bytes;
    parcel parcels[pushing->outlet_count];
    for (; first < end && !atomic_load(&self->progress->overflows); first++) {
        size_t chunk = atomic_fetch_add(&self->progress->taken, 1);
        open_parcels(self, chunk, block + block_bytes(self), parcels);
        if (!pack_chunk(self, walker, chunk, block, parcels) ||
            !find_places(self, chunk, parcels)) {
            atomic_store(&self->progress->overflows, true);
            return;
        }
        for (const parcel *each = parcels; each < parcels + pushing->outlet_count; each++)
            if (each->start != each->place)
                memcpy(each->place, each->start, (size_t)(each->end - each->start));
    }
}

bool brt_cpu_push(const brt_record *record, brt_error *error)
{
    brt_pushing *pushing = record->pushing;
    progress shared = {0};
    plan self = {pushing, &shared, .isa = ((const brt_cpu *)record->device)->isa};
    brt_track tracks[brt_walk_room(record)];
    brt_walk_plan(&self.walk, record, false, tracks);
    self.size = self.walk.steps[self.walk.step_count - 1].result_size;
    self.block = brt_round_up(BLOCK_BYTES / self.size, BRT_MAX_GANG);
    self.chunk = brt_min(BLOCKS_IN_CHUNK * self.block, pushing->positions);
    brt_job job = {.run = push_chunks,
                   .context = &self,
                   .count = brt_divide_up(pushing->positions, self.chunk),
                   .cost = self.chunk * (self.walk.cost + self.size / 2),
                   .multiple = 1,
                   .scratch_bytes = self.walk.scratch_bytes + block_bytes(&self)};
    for (int i = 0; i < pushing->outlet_count; i++) {
        pushing->outlets[i].total = 0;
        job.scratch_bytes += parcel_bytes(&self, &pushing->outlets[i]);
    }
    bool done = brt_pool_run(brt_cpu_pool(record->device), &job, error);
    pushing->overflows = shared.overflows;
    return done;
}

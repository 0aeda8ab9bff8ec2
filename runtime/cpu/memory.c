/* The CPU's buffers, and copies to, from and between them. */
#include "core/elements.h"
#include "cpu/cpu.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

enum {
    HUGE_PAGE = 2 << 20,
    LEAST_MAPPED = 256 << 10, /* malloc would give these back to the system at each release */
    STAGGERS = 8,
    STAGGER_BYTES = 8192 + 512,
    MEMORY_PER_POOLED_BYTE = 16,
    MOST_POOLED_BYTES = 1 << 30,
    BYTES_PER_INSTRUCTION = 4,
    PATTERN_BYTES = 1 << 10, /* about what a fill writes element by element, and then copies */
};

static size_t mapped_bytes(size_t bytes)
{
    return brt_round_up(bytes + (STAGGERS - 1) * STAGGER_BYTES, (size_t)sysconf(_SC_PAGESIZE));
}

/* Maps a huge page too much, and gives back what lies around the aligned part. Buffers start at
 * different places in it, or the same element of each would want the same set of every cache. */
static void *map_huge_pages(size_t bytes)
{
    static atomic_uint mappings;
    size_t length = mapped_bytes(bytes);
    char *mapping =
        mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t lead = brt_round_up((uintptr_t)mapping, HUGE_PAGE) - (uintptr_t)mapping;
    if (lead > 0)
        munmap(mapping, lead);
    munmap(mapping + lead + length, HUGE_PAGE - lead);
#ifdef MADV_HUGEPAGE
    madvise(mapping + lead, length, MADV_HUGEPAGE);
#endif
    return mapping + lead + atomic_fetch_add(&mappings, 1) % STAGGERS * STAGGER_BYTES;
}

static void unmap(void *owner, brt_block block)
{
    (void)owner;
    munmap((char *)block.memory - (uintptr_t)block.memory % HUGE_PAGE, block.bytes);
}

/* Only mappings are pooled; malloc has a pool of its own. */
void brt_cpu_init_buffer_pool(brt_device *device)
{
    size_t pages = (size_t)sysconf(_SC_PHYS_PAGES) / MEMORY_PER_POOLED_BYTE;
    size_t bytes = brt_min(pages * (size_t)sysconf(_SC_PAGESIZE), MOST_POOLED_BYTES);
    brt_buffer_pool_init(&device->buffer_pool, bytes, unmap, NULL);
}

/* Other threads take a buffer that is not blank to have memory, so that is set first. */
static bool obtain(brt_buffer *buffer)
{
    if (buffer->bytes < LEAST_MAPPED)
        return posix_memalign(&buffer->memory, BRT_CACHE_LINE, buffer->bytes) == 0;
    buffer->memory = map_huge_pages(buffer->bytes);
    if (buffer->memory)
        atomic_store(&buffer->blank, false);
    return buffer->memory;
}

bool brt_cpu_allocate(brt_buffer *buffer, const void *contents, brt_error *error)
{
    brt_buffer_pool *pool = &buffer->device->buffer_pool;
    buffer->memory = buffer->bytes < LEAST_MAPPED
                         ? NULL
                         : brt_buffer_pool_take(pool, mapped_bytes(buffer->bytes));
    if (!buffer->memory && !obtain(buffer) && !(brt_buffer_pool_drain(pool) && obtain(buffer)))
        return BRT_FAIL(error, "cannot allocate %zu bytes", buffer->bytes);
    if (contents)
        memcpy(buffer->memory, contents, buffer->bytes);
    return true;
}

void brt_cpu_release(brt_buffer *buffer)
{
    if (buffer->bytes < LEAST_MAPPED) {
        free(buffer->memory);
        return;
    }
    brt_block block = {buffer->memory, mapped_bytes(buffer->bytes)};
    if (buffer->foreign)
        unmap(NULL, block);
    else
        brt_buffer_pool_keep(&buffer->device->buffer_pool, block);
}

typedef struct transfer {
    char *target;
    const char *source;
    const brt_region *target_layout;
    const brt_region *source_layout; /* NULL if the source is one element for all */
    bool is_one_byte;                /* that element repeats its first */
    bool streaming;                  /* a fill may store past the cache */
} transfer;

/* Of whole cache lines. */
static void stream_lines(char *target, const char *source, size_t bytes)
{
#ifdef __x86_64__
#pragma GCC unroll 4
    for (size_t i = 0; i < bytes / sizeof(__m128i); i++)
        _mm_stream_si128((__m128i *)target + i, _mm_load_si128((const __m128i *)source + i));
#else
    memcpy(target, source, bytes);
#endif
}

/* The pattern that it copies starts a cache line, and holds whole lines and whole elements. */
static void repeat_element(char *target, const char *element, size_t count, size_t size,
                           bool streaming)
{
    size_t bytes = count * size, lead = -(uintptr_t)target % BRT_CACHE_LINE;
    size_t period = brt_round_up(PATTERN_BYTES / size + 1, BRT_CACHE_LINE) * size;
    size_t seeds = brt_min(count, brt_divide_up(lead + period, size));
    brt_repeat(target, element, seeds, size);
    for (size_t done = lead + period; done < bytes; done += period)
        if (streaming && done + period <= bytes)
            stream_lines(target + done, target + lead, period);
        else
            memcpy(target + done, target + lead, brt_min(period, bytes - done));
}

static void move_run(const transfer *self, size_t to, size_t from, size_t count)
{
    size_t size = self->target_layout->element_size;
    if (self->source_layout)
        memcpy(self->target + to * size, self->source + from * size, count * size);
    else if (self->is_one_byte && !self->streaming)
        memset(self->target + to * size, *self->source, count * size);
    else
        repeat_element(self->target + to * size, self->source, count, size, self->streaming);
}

static void move_elements(const transfer *self, size_t first, size_t end)
{
    const brt_region *to = self->target_layout;
    const brt_region *from = self->source_layout ? self->source_layout : to;
    if (!brt_has_gaps(to) && !brt_has_gaps(from)) {
        move_run(self, first, first, end - first);
        return;
    }
    size_t position[BRT_RANK];
    brt_position_of(position, first, to->extent);
    while (first < end) {
        size_t count = brt_min(end - first, to->extent[0] - position[0]);
        move_run(self, brt_offset(position, to->pitch), brt_offset(position, from->pitch), count);
        brt_step(position, count, to->extent);
        first += count;
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of a job */
static void run_chunk(const void *context, size_t first, size_t end, char *scratch)
{
    (void)scratch;
    const transfer *self = context;
    move_elements(self, first, end);
    if (self->streaming)
        brt_fence_streaming_stores();
}

static bool run_transfer(brt_device *device, const transfer *self, brt_error *error)
{
    const brt_region *layout = self->target_layout;
    brt_job job = {
        .run = run_chunk,
        .context = self,
        .count = brt_volume(layout->extent),
        .cost = brt_divide_up(layout->element_size, BYTES_PER_INSTRUCTION),
        .multiple = BRT_CACHE_LINE,
    };
    return brt_pool_run(brt_cpu_pool(device), &job, error);
}

bool brt_cpu_upload(const brt_region *target, const void *source, brt_error *error)
{
    brt_region host = brt_dense_region(target->element_size, target->extent);
    return run_transfer(
        target->buffer->device,
        &(transfer){brt_host_corner(target), source, target, .source_layout = &host}, error);
}

bool brt_cpu_download(void *target, const brt_region *source, brt_error *error)
{
    brt_region host = brt_dense_region(source->element_size, source->extent);
    return run_transfer(
        source->buffer->device,
        &(transfer){target, brt_host_corner(source), &host, .source_layout = source}, error);
}

bool brt_cpu_copy(const brt_region *target, const brt_region *source, brt_error *error)
{
    transfer self = {brt_host_corner(target), brt_host_corner(source), target,
                     .source_layout = source};
    return run_transfer(target->buffer->device, &self, error);
}

bool brt_cpu_fill(const brt_region *target, const void *element, brt_error *error)
{
    brt_device *device = target->buffer->device;
    size_t size = target->element_size;
    transfer self = {brt_host_corner(target), element, target,
                     .is_one_byte = brt_has_period(element, size, 1),
                     .streaming = brt_outgrows_cache((brt_cpu *)device, brt_region_bytes(target))};
    return run_transfer(device, &self, error);
}

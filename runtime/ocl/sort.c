/* Runs a sort as launches of sort.cl, which move the elements to and fro between the streams and
 * the spares. */
#include "ocl/sort.h"

#include "gpu/job.h"

enum { MOST_MERGED = 32, UNITS_PER_MERGED = 4, MOST_SHARES = 512 };

/* A stream and its spare. A round moves the elements from one to the other. */
typedef struct rows {
    const brt_region *full, *empty;
} rows;

typedef struct sorter {
    brt_ocl *ocl;
    brt_sort_program *program;
    rows keys, values;
    size_t count;
    size_t tiles, share, shares;
    brt_region counts, starts;
} sorter;

static brt_sort_program *find_program(brt_ocl *ocl, const brt_sorting *sorting, brt_error *error)
{
    const brt_region *keys = &sorting->keys, *values = &sorting->values;
    size_t count = keys->extent[0], size = values->element_size;
    bool is_wide = brt_needs_wide(keys->offset + count) ||
                   brt_needs_wide((values->offset + count) * (size / brt_sort_word(size)));
    brt_sort_kind kind = {sorting->order, keys->element_size, size,
                          is_wide ? sizeof(cl_ulong) : sizeof(cl_uint)};
    return brt_ocl_sort_program(ocl, &kind, error);
}

static brt_launch begin(const sorter *self, int entry)
{
    return (brt_launch){.entry = &self->program->entries[entry]};
}

static bool queue(const sorter *self, const brt_launch *launch, size_t groups, brt_error *error)
{
    size_t group = self->program->group;
    brt_dispatch given = {
        .group = group, .groups = groups, .work = groups * group * self->program->batch};
    return brt_launch_queue(self->ocl, launch, &given, error);
}

static void pass_uint(brt_launch *launch, size_t value)
{
    brt_pass_value(launch, sizeof(cl_uint), &(cl_uint){(cl_uint)value});
}

static void pass_index(const sorter *self, brt_launch *launch, size_t value)
{
    if (self->program->kind.index_size == sizeof(cl_ulong))
        brt_pass_value(launch, sizeof(cl_ulong), &(cl_ulong){value});
    else
        pass_uint(launch, value);
}

static void pass_row(const sorter *self, brt_launch *launch, const brt_region *row)
{
    brt_pass_memory(launch, row->buffer);
    pass_index(self, launch, row->offset);
}

static void swap(rows *pair)
{
    *pair = (rows){pair->empty, pair->full};
}

static void pass_values(const sorter *self, brt_launch *launch)
{
    rows values = self->values;
    if (!values.full->buffer)
        return;
    pass_row(self, launch, values.empty);
    pass_row(self, launch, values.full);
}

/* A launch of sort_tiles or merge_tiles. */
static bool queue_move(sorter *self, int entry, size_t groups, brt_error *error)
{
    brt_launch launch = begin(self, entry);
    pass_row(self, &launch, self->keys.full);
    pass_index(self, &launch, self->count);
    pass_row(self, &launch, self->keys.empty);
    pass_values(self, &launch);
    swap(&self->keys);
    swap(&self->values);
    return queue(self, &launch, groups, error);
}

/* With the arguments that count_digits and scatter share. */
static brt_launch begin_reading(const sorter *self, int entry, size_t shift)
{
    brt_launch launch = begin(self, entry);
    pass_row(self, &launch, self->keys.full);
    pass_index(self, &launch, self->count);
    pass_uint(&launch, shift);
    pass_uint(&launch, self->share);
    brt_pass_memory(&launch, self->counts.buffer);
    brt_pass_memory(&launch, self->starts.buffer);
    return launch;
}

static bool queue_digit(const sorter *self, size_t shift, brt_error *error)
{
    brt_launch count = begin_reading(self, BRT_ENTRY_COUNT, shift);
    brt_launch sum = begin(self, BRT_ENTRY_SUM);
    brt_pass_memory(&sum, self->starts.buffer);
    pass_uint(&sum, self->shares);
    brt_launch scatter = begin_reading(self, BRT_ENTRY_SCATTER, shift);
    pass_uint(&scatter, self->shares);
    pass_row(self, &scatter, self->keys.empty);
    pass_values(self, &scatter);
    return queue(self, &count, self->shares, error) &&
           queue(self, &sum, self->starts.extent[0], error) &&
           queue(self, &scatter, self->tiles, error);
}

static bool allocate_table(const sorter *self, brt_region *table, size_t height, brt_error *error)
{
    size_t digits = (size_t)1 << self->program->digit_bits;
    *table = brt_dense_region(self->program->kind.index_size, (size_t[]){digits, height, 1, 1});
    return brt_region_allocate(table, &self->ocl->gpu.device, NULL, error);
}

static bool queue_rounds(sorter *self, brt_error *error)
{
    const brt_sort_program *program = self->program;
    self->share = brt_divide_up(self->tiles, MOST_SHARES);
    self->shares = brt_divide_up(self->tiles, self->share);
    bool done = allocate_table(self, &self->counts, self->tiles, error) &&
                allocate_table(self, &self->starts, self->shares + 1, error);
    for (size_t shift = 0; done && shift < 8 * program->kind.key_size;
         shift += program->digit_bits) {
        done = queue_digit(self, shift, error);
        swap(&self->keys);
        swap(&self->values);
    }
    brt_buffer_release(self->counts.buffer);
    brt_buffer_release(self->starts.buffer);
    return done;
}

static bool queue_sort(sorter *self, const brt_sorting *sorting, brt_error *error)
{
    self->program = find_program(self->ocl, sorting, error);
    if (!self->program)
        return false;
    self->tiles = brt_divide_up(self->count, self->program->group * self->program->batch);
    /* Merging saves launches but takes more work, so it pays only while the device has room. */
    size_t most_merged =
        brt_min(self->ocl->gpu.limits.compute_units / UNITS_PER_MERGED, MOST_MERGED);
    if (self->tiles > brt_max(most_merged, 1))
        return queue_rounds(self, error);
    if (self->tiles == 1)
        self->keys.empty = self->keys.full;
    return queue_move(self, BRT_ENTRY_TILE, self->tiles, error) &&
           (self->tiles == 1 ||
            queue_move(self, BRT_ENTRY_MERGE, brt_divide_up(self->count, self->program->group),
                       error));
}

static bool bring_home(const brt_region *home, rows pair, brt_error *error)
{
    return !home->buffer || pair.full == home || brt_ocl_copy(home, pair.full, error);
}

bool brt_ocl_sort(const brt_sorting *sorting, brt_error *error)
{
    sorter self = {
        .ocl = brt_ocl_of(sorting->keys.buffer),
        .keys = {&sorting->keys, &sorting->spare_keys},
        .values = {&sorting->values, &sorting->spare_values},
        .count = sorting->keys.extent[0],
    };
    return brt_ocl_enter(self.ocl, error) &&
           brt_ocl_leave(self.ocl, queue_sort(&self, sorting, error), error) &&
           bring_home(&sorting->keys, self.keys, error) &&
           bring_home(&sorting->values, self.values, error);
}

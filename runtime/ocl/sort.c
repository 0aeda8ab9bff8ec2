/* Runs a sort as launches of sort.cl, which move the elements to and fro between the streams and
 * the spares. */
#include "ocl/sort.h"

#include "ocl/launch.h"

#include <inttypes.h>

static const unsigned char ordinal_text[] = {
#include "core/ordinal.inc"
};
static const unsigned char tile_text[] = {
#include "ocl/sort_tile.inc"
};
static const unsigned char sort_text[] = {
#include "ocl/sort.inc"
};

enum {
    GROUP = 256,
    MOST_BATCH = 15,
    LEAST_BATCH = 7,             /* below this, a smaller group is better */
    LEAST_TILE_FOR_BYTES = 1024, /* a smaller one could not pay for the counts of 256 digits */
    MOST_MERGED = 32,
    UNITS_PER_MERGED = 4,
    MOST_SHARES = 512,
    LARGEST_WORD = 16,
};

/* A stream and its spare. A round moves the elements from one to the other. */
typedef struct rows {
    const brt_region *full, *empty;
} rows;

typedef struct sorter {
    brt_ocl *ocl;
    brt_program *program;
    rows keys, values;
    size_t count;
    size_t tiles, share, shares;
    brt_region counts, starts;
} sorter;

/* A value is moved in the largest pieces that are aligned wherever it lies. */
static size_t word_size(size_t value_size)
{
    return (size_t)1 << __builtin_ctzll(value_size | LARGEST_WORD);
}

void brt_ocl_print_sort(FILE *text, const brt_specialisation *spec)
{
    static const char *const types[] = {"uchar", "ushort", "uint", "ulong", "uint4"};
    const brt_sort_kind *kind = &spec->sort;
    fwrite(ordinal_text, 1, sizeof ordinal_text, text);
    fprintf(text, "#define KEY %s\n", types[__builtin_ctzll(kind->key_size)]);
    fprintf(text, "#define KEY_SIGN %#" PRIx64 "UL\n#define KEY_INFINITY %#" PRIx64 "UL\n",
            kind->order.sign, kind->order.infinity);
    size_t word = word_size(kind->value_size);
    fprintf(text, "#define WORD %s\n#define WORDS %zu\n", types[__builtin_ctzll(word)],
            kind->value_size / word);
    fprintf(text, "#define DIGIT_BITS %zu\n", kind->digit_bits);
    fwrite(tile_text, 1, sizeof tile_text, text);
    fwrite(sort_text, 1, sizeof sort_text, text);
}

static size_t index_size(const brt_specialisation *spec)
{
    return spec->wide ? sizeof(cl_ulong) : sizeof(cl_uint);
}

/* A little more than `scatter` declares. */
static size_t local_bytes(const brt_specialisation *spec)
{
    size_t for_item = spec->batch * (spec->sort.key_size + sizeof(cl_uint)) + 9 * sizeof(cl_uint) +
                      index_size(spec);
    return spec->group * for_item + (index_size(spec) << spec->sort.digit_bits) + 64;
}

static void fit_tile(brt_specialisation *spec, const brt_gpu_limits *limits)
{
    for (spec->group = GROUP;; spec->group /= 2)
        for (spec->batch = MOST_BATCH; spec->batch >= LEAST_BATCH; spec->batch -= 2) {
            bool is_large = spec->group * spec->batch >= LEAST_TILE_FOR_BYTES;
            spec->sort.digit_bits = is_large ? 8 : 4;
            if (spec->group == 1 ||
                (spec->group <= limits->group && local_bytes(spec) <= limits->local_bytes))
                return;
        }
}

static brt_program *find_program(brt_ocl *ocl, const brt_sorting *sorting, brt_error *error)
{
    static const brt_kernel no_element = {.name = "sort"};
    const brt_region *keys = &sorting->keys, *values = &sorting->values;
    size_t count = keys->extent[0], size = values->element_size;
    size_t words = size / word_size(size);
    brt_specialisation spec = {
        .kernel = &no_element,
        .skeleton = BRT_SORT,
        .wide = brt_needs_wide(keys->offset + count) ||
                brt_needs_wide((values->offset + count) * words),
        .kinds = (const brt_kind[1]){0},
        .sort = {sorting->order, keys->element_size, .value_size = size},
    };
    fit_tile(&spec, &ocl->gpu.limits);
    return brt_ocl_program(ocl, &spec, error);
}

static void pass_row(brt_launch *launch, const brt_region *row)
{
    brt_pass_memory(launch, row->buffer);
    brt_pass_index(launch, row->offset);
}

static void swap(rows *pair)
{
    *pair = (rows){pair->empty, pair->full};
}

static void pass_values(brt_launch *launch, rows values)
{
    if (!values.full->buffer)
        return;
    pass_row(launch, values.empty);
    pass_row(launch, values.full);
}

/* A launch of sort_tiles or merge_tiles. */
static bool queue_move(sorter *self, int entry, size_t groups, brt_error *error)
{
    brt_launch launch = brt_launch_begin(self->program, entry);
    pass_row(&launch, self->keys.full);
    brt_pass_index(&launch, self->count);
    pass_row(&launch, self->keys.empty);
    pass_values(&launch, self->values);
    swap(&self->keys);
    swap(&self->values);
    return brt_launch_queue(self->ocl, &launch, groups, error);
}

/* With the arguments that count_digits and scatter share. */
static brt_launch begin_reading(const sorter *self, int entry, size_t shift)
{
    brt_launch launch = brt_launch_begin(self->program, entry);
    pass_row(&launch, self->keys.full);
    brt_pass_index(&launch, self->count);
    brt_pass_uint(&launch, shift);
    brt_pass_uint(&launch, self->share);
    brt_pass_memory(&launch, self->counts.buffer);
    brt_pass_memory(&launch, self->starts.buffer);
    return launch;
}

static bool queue_digit(const sorter *self, size_t shift, brt_error *error)
{
    brt_launch count = begin_reading(self, BRT_ENTRY_COUNT, shift);
    brt_launch sum = brt_launch_begin(self->program, BRT_ENTRY_SUM);
    brt_pass_memory(&sum, self->starts.buffer);
    brt_pass_uint(&sum, self->shares);
    brt_launch scatter = begin_reading(self, BRT_ENTRY_SCATTER, shift);
    brt_pass_uint(&scatter, self->shares);
    pass_row(&scatter, self->keys.empty);
    pass_values(&scatter, self->values);
    return brt_launch_queue(self->ocl, &count, self->shares, error) &&
           brt_launch_queue(self->ocl, &sum, self->starts.extent[0], error) &&
           brt_launch_queue(self->ocl, &scatter, self->tiles, error);
}

static bool allocate_table(const sorter *self, brt_region *table, size_t height, brt_error *error)
{
    const brt_specialisation *spec = &self->program->spec;
    size_t digits = (size_t)1 << spec->sort.digit_bits;
    *table = brt_dense_region(index_size(spec), (size_t[]){digits, height, 1, 1});
    return brt_region_allocate(table, &self->ocl->gpu.device, NULL, error);
}

static bool queue_rounds(sorter *self, brt_error *error)
{
    const brt_sort_kind *kind = &self->program->spec.sort;
    self->share = brt_divide_up(self->tiles, MOST_SHARES);
    self->shares = brt_divide_up(self->tiles, self->share);
    bool done = allocate_table(self, &self->counts, self->tiles, error) &&
                allocate_table(self, &self->starts, self->shares + 1, error);
    for (size_t shift = 0; done && shift < 8 * kind->key_size; shift += kind->digit_bits) {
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
    const brt_specialisation *spec = &self->program->spec;
    self->tiles = brt_divide_up(self->count, spec->group * spec->batch);
    /* Merging saves launches but takes more work, so it pays only while the device has room. */
    size_t most_merged =
        brt_min(self->ocl->gpu.limits.compute_units / UNITS_PER_MERGED, MOST_MERGED);
    if (self->tiles > brt_max(most_merged, 1))
        return queue_rounds(self, error);
    if (self->tiles == 1)
        self->keys.empty = self->keys.full;
    return queue_move(self, BRT_ENTRY_TILE, self->tiles, error) &&
           (self->tiles == 1 ||
            queue_move(self, BRT_ENTRY_MERGE, brt_divide_up(self->count, spec->group), error));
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

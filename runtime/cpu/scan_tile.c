/* A very light reduction has a scanner, which does a tile in registers. Any other has only its span
 * function. That combines two arrays element by element, so a tile's rows are cut into runs, and
 * each run is stood on end as one lane of a grid. One span then scans all the runs at once. The
 * runs' totals are scanned in doubling steps, and put ahead of the runs that follow them.
 *
 * The lanes hold the first run of each row, then the second of each, and so on. Spare lanes repeat
 * real values, so that they meet no slow or endless case of their own. */
#include "cpu/scan_tile.h"

#include "core/elements.h"

#include <string.h>

enum {
    RUN = 16,
    LONGEST_RUN = 2 * RUN, /* of a row that is left whole */
    TILE_BYTES = 16 << 10,
    LEAST_LANES = 16,
    LEAST_PREFETCHED_BYTES = 1 << 20,
};

brt_tiling brt_tiling_of(const brt_record *record, const brt_scan *scan)
{
    brt_isa isa = ((const brt_cpu *)record->device)->isa;
    while (isa != BRT_ISA_SCALAR && !record->kernel->scanner[isa].run)
        isa--;
    brt_cpu_form form = brt_cpu_choose_form(record);
    size_t size = scan->element_size, lanes = brt_max((size_t)form.gang, LEAST_LANES);
    while (2 * lanes * RUN * size <= TILE_BYTES)
        lanes *= 2;
    return (brt_tiling){
        .kernel = record->kernel,
        .form = form,
        .size = size,
        .lanes = lanes,
        .most = lanes * RUN,
        .is_exclusive = scan->first != NULL,
        .prefetches = scan->rows * scan->length * size >= LEAST_PREFETCHED_BYTES,
        .scanner = scan->length > LONGEST_RUN ? record->kernel->scanner[isa] : (brt_cpu_form){0},
    };
}

static size_t choose_run(size_t length)
{
    return length <= LONGEST_RUN ? length : RUN;
}

size_t brt_tile_rows(const brt_tiling *tiling, size_t length)
{
    return tiling->lanes / brt_divide_up(length, choose_run(length));
}

/* The grid has a line above it, and the two sides of the totals each a gang to spare. */
size_t brt_tile_scratch_bytes(const brt_tiling *tiling, size_t length)
{
    size_t run = length > tiling->most ? LONGEST_RUN : choose_run(length);
    return ((run + 3) * tiling->lanes + 2 * (size_t)tiling->form.gang) * tiling->size;
}

void brt_tile_init(brt_tile *self, const brt_tiling *tiling, char *scratch)
{
    self->tiling = tiling;
    self->pairing.span = (brt_span){.operands = self->operands};
    brt_pairing_init(&self->pairing, tiling->kernel, self->operands);
    self->scratch = scratch;
}

void brt_tile_combine(brt_tile *self, char *result, const char *earlier, const char *later)
{
    brt_run_pairing(&self->pairing, &self->tiling->kernel->cpu[BRT_ISA_SCALAR], result, earlier,
                    later, 1);
}

/* The processor cannot foresee loads that go from row to row, so this asks for the next tile. */
static void prefetch(brt_tile *self, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += BRT_CACHE_LINE)
        for (int side = 0; side < 2; side++)
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): no object need be there */
            __builtin_prefetch((const void *)(self->ahead[side] + done), 0, 2);
    self->ahead[0] += bytes;
    self->ahead[1] += bytes;
}

static void combine(brt_tile *self, char *result, const char *earlier, const char *later,
                    size_t count)
{
    brt_run_pairing(&self->pairing, &self->tiling->form, result, earlier, later, count);
}

/* Moves `count` runs of `length` values, which start `gap` apart, to or from neighbouring lanes. */
static void move_runs(const brt_tile *self, char *lanes, char *values, size_t count, size_t length,
                      size_t gap, bool loads)
{
    size_t size = self->tiling->size;
    if (loads)
        brt_transpose(lanes, self->pitch, values, gap * size, count, length, size);
    else
        brt_transpose(values, gap * size, lanes, self->pitch, length, count, size);
}

/* Moves the runs from `first` to `end` of every row. The last of a row may be short. */
static void exchange(const brt_tile *self, char *grid, char *values, size_t first, size_t end,
                     bool loads)
{
    size_t size = self->tiling->size, rows = self->rows, length = self->length, run = self->run;
    size_t whole = brt_min(end, length / run);
    if (rows == 1 && first < whole) {
        move_runs(self, grid + first * size, values + first * run * size, whole - first, run, run,
                  loads);
        first = whole;
    }
    for (size_t i = first; i < end; i++)
        move_runs(self, grid + i * rows * size, values + i * run * size, rows,
                  brt_min(run, length - i * run), length, loads);
}

static void pad_grid(const brt_tile *self)
{
    size_t size = self->tiling->size, lanes = self->rows * self->runs;
    size_t last = (lanes - self->rows) * size, last_length = self->length % self->run;
    for (size_t k = 0; k < self->run; k++) {
        char *line = self->grid + k * self->pitch;
        if (last_length > 0 && k >= last_length)
            memcpy(line + last, self->grid + last, self->rows * size);
        if (lanes * size < self->pitch)
            brt_pad(line, lanes, (size_t)self->tiling->form.gang, size);
    }
}

/* Each step reads one side and writes the other. */
static void scan_totals(brt_tile *self)
{
    size_t size = self->tiling->size, lanes = self->rows * self->runs;
    size_t gang = (size_t)self->tiling->form.gang;
    char *from = self->totals, *to = self->spare;
    memcpy(from, self->grid + (self->run - 1) * self->pitch, lanes * size);
    brt_repeat(from + lanes * size, from, gang, size);
    brt_repeat(to + lanes * size, from, gang, size);
    for (size_t step = self->rows; step < lanes; step *= 2) {
        char *done = to;
        memcpy(to, from, step * size);
        combine(self, to + step * size, from, from + step * size, lanes - step);
        to = from;
        from = done;
    }
    self->totals = from;
    self->spare = to;
}

static const char *load(brt_tile *self, const char *source, size_t rows, size_t length)
{
    size_t size = self->tiling->size, gang = (size_t)self->tiling->form.gang;
    self->rows = rows;
    self->length = length;
    self->run = choose_run(length);
    self->runs = brt_divide_up(length, self->run);
    size_t lanes = rows * self->runs, width = brt_round_up(lanes, gang);
    self->pitch = width * size;
    self->grid = self->scratch + self->pitch;
    self->totals = self->grid + self->run * self->pitch;
    self->spare = self->totals + (width + gang) * size;

    exchange(self, self->grid, (char *)source, 0, self->runs, true);
    pad_grid(self);
    char *second = self->grid + self->pitch;
    if (self->run > 1)
        combine(self, second, self->grid, second, (self->run - 1) * width);
    if (self->runs > 1)
        scan_totals(self);
    return self->totals + (lanes - 1) * size;
}

/* Fills the line above the grid with what comes before each run. Without a carry, nothing comes
 * before the first ones, whose lanes only need some value. */
static void find_befores(brt_tile *self, char *befores, const char *carry)
{
    size_t size = self->tiling->size, width = self->pitch / size, rows = self->rows;
    size_t followers = rows * (self->runs - 1);
    brt_repeat(befores, carry ? carry : self->grid, width, size);
    if (followers == 0)
        return;
    if (carry)
        combine(self, self->spare, befores, self->totals, followers);
    memcpy(befores + rows * size, carry ? self->spare : self->totals, followers * size);
}

static void store(brt_tile *self, char *target, const char *carry)
{
    size_t first = carry ? 0 : 1;
    exchange(self, self->grid, target, 0, first, false);
    if (first == self->runs)
        return;
    bool is_exclusive = self->tiling->is_exclusive;
    char *befores = self->scratch;
    size_t width = self->pitch / self->tiling->size;
    find_befores(self, befores, carry);
    for (size_t k = 0; k < self->run - is_exclusive; k++) {
        char *line = self->grid + k * self->pitch;
        combine(self, line, befores, line, width);
        if (self->tiling->prefetches && self->rows > 1)
            prefetch(self, self->rows * self->length * self->tiling->size / self->run);
    }
    exchange(self, is_exclusive ? befores : self->grid, target, first, self->runs, false);
}

static const char *run_scanner(brt_tile *self, char *target, const char *source, brt_scanning work,
                               const char *carry)
{
    brt_operand operands[BRT_SCANNER_WORK + 1];
    operands[BRT_SCANNER_SOURCE].data = (char *)source;
    operands[BRT_SCANNER_TARGET].data = target ? target : self->scratch + BRT_CACHE_LINE;
    operands[BRT_SCANNER_CARRY].data = (char *)(carry ? carry : source);
    operands[BRT_SCANNER_TOTAL].data = self->scratch;
    operands[BRT_SCANNER_WORK].data = (char *)&work;
    self->tiling->scanner.run(&(brt_span){operands, .count = (size_t)self->tiling->scanner.gang});
    return self->scratch;
}

const char *brt_tile_scan(brt_tile *self, char *target, const char *source, size_t rows,
                          size_t length, const char *carry)
{
    const brt_tiling *tiling = self->tiling;
    if (tiling->scanner.run)
        return run_scanner(self, target, source,
                           (brt_scanning){(unsigned)rows, (unsigned)length, carry != NULL,
                                          tiling->is_exclusive && carry},
                           carry);
    size_t bytes = rows * length * tiling->size;
    self->ahead[0] = (uintptr_t)source + bytes;
    self->ahead[1] = (uintptr_t)target + bytes;
    const char *total = load(self, source, rows, length);
    if (target)
        store(self, target, carry);
    return total;
}

/* Runs the maps that stand before and after a nest, on a band of a block. */
#include "core/elements.h"
#include "cpu/tiles.h"

#include <string.h>

/* A part of the band that one call of the map can take. */
typedef struct patch {
    size_t column, width;
    size_t row, height;
} patch;

typedef struct map_run {
    brt_tiler *tiler;
    const brt_record *record;
    const brt_tile_map *map;
    bool stores;
    int row_axis; /* along which the rows of a patch go */
} map_run;

/* How many columns lie side by side in every stream, with no position that the map tells apart. */
static size_t run_of_columns(const map_run *self)
{
    const brt_record *record = self->record;
    const brt_tile_plan *plan = self->tiler->plan;
    size_t run = record->range.extent[0];
    for (int d = 1; d < BRT_RANK; d++) {
        size_t extent = plan->extents[BRT_COLUMNS][d];
        if (extent > 1 && self->map->axes & (1U | 1U << d))
            return run;
        for (int i = 0; extent > 1 && i < record->binding_count; i++)
            if (brt_is_streamed(record->kernel->parameters[i].role) &&
                (record->bindings[i].resized || record->bindings[i].region.pitch[d] != run))
                return run;
        run *= extent;
    }
    return run;
}

static void aim(const map_run *self, size_t column, size_t row)
{
    brt_tiler *tiler = self->tiler;
    for (int d = 0; d < BRT_RANK; d++)
        if (tiler->positions[d])
            tiler->span.position[d] =
                tiler->positions[d][brt_has_axis(tiler->plan, BRT_ROWS, d) ? row : column];
}

/* Of the span's position, so many rows further on. For a resized stream it is that row's start. */
static char *address_in(const map_run *self, const brt_binding *binding, size_t rows)
{
    const unsigned *position = self->tiler->span.position;
    size_t at[BRT_RANK] = {position[0], position[1], position[2], position[3]};
    at[self->row_axis] += rows;
    for (int d = 0; binding->resized && d < BRT_RANK; d++)
        at[d] = d ? at[d] * binding->ratio[d].numerator / binding->ratio[d].denominator : 0;
    const brt_region *region = &binding->region;
    return brt_host_corner(region) + brt_offset(at, region->pitch) * region->element_size;
}

static void stage_rows(const map_run *self, int parameter, patch part)
{
    const brt_binding *binding = &self->record->bindings[parameter];
    const brt_operand *operand = &self->tiler->operands[parameter];
    size_t size = binding->region.element_size;
    for (size_t row = 0; row < part.height; row++) {
        char *staged = operand->data + row * operand->row_bytes;
        const char *source = address_in(self, binding, row);
        if (binding->resized)
            brt_resample(staged, source, self->tiler->span.position[0], binding->ratio[0],
                         part.width, size);
        else
            memcpy(staged, source, part.width * size);
        brt_pad(staged, part.width, (size_t)self->map->form.gang, size);
    }
}

static void unstage_rows(const map_run *self, int parameter, patch part)
{
    const brt_region *region = &self->record->bindings[parameter].region;
    const brt_operand *operand = &self->tiler->operands[parameter];
    char *target = address_in(self, &self->record->bindings[parameter], 0);
    for (size_t row = 0; row < part.height; row++)
        memcpy(target + row * region->pitch[self->row_axis] * region->element_size,
               operand->data + row * operand->row_bytes, part.width * region->element_size);
}

/* It is whole gangs wide, or less than one. */
static void run_patch(const map_run *self, patch part)
{
    brt_tiler *tiler = self->tiler;
    const brt_parameter *parameters = self->record->kernel->parameters;
    size_t gang = (size_t)self->map->form.gang;
    bool is_tail = part.width < gang;
    char *staging = tiler->staging;
    aim(self, part.column, part.row);
    brt_point_at_cells(tiler, part.row, part.column);
    for (int i = 0; i < self->record->binding_count; i++) {
        const brt_binding *binding = &self->record->bindings[i];
        brt_operand *operand = &tiler->operands[i];
        if (!brt_is_streamed(parameters[i].role))
            continue;
        size_t size = binding->region.element_size;
        if (!is_tail && !binding->resized) {
            operand->data = address_in(self, binding, 0);
            operand->row_bytes = binding->region.pitch[self->row_axis] * size;
            continue;
        }
        operand->data = staging;
        operand->row_bytes = brt_max(part.width, gang) * size;
        staging += part.height * operand->row_bytes;
        if (brt_is_loaded(&parameters[i]))
            stage_rows(self, i, part);
    }
    tiler->span.count = part.width;
    tiler->span.rows = part.height;
    self->map->form.run(&tiler->span);
    for (int i = 0; self->stores && is_tail && i < self->record->binding_count; i++)
        if (parameters[i].role == BRT_ROLE_OUTPUT)
            unstage_rows(self, i, part);
}

/* A span counts its rows in y, so those along another axis must make no difference to the map. */
static void run_rows(const map_run *self, patch part, brt_band band)
{
    const brt_box *range = &self->record->range;
    int axis = self->row_axis;
    const unsigned *positions = self->tiler->positions[axis];
    bool joins = positions && (axis == 1 || !(self->map->axes & (1U << 1 | 1U << axis)));
    size_t end = band.first + band.height;
    for (part.row = band.first; part.row < end; part.row += part.height) {
        part.height = joins ? brt_min(end - part.row, range->origin[axis] + range->extent[axis] -
                                                          positions[part.row])
                            : 1;
        run_patch(self, part);
    }
}

void brt_run_tile_map(brt_tiler *tiler, const brt_tile_map *map, brt_band band, bool stores)
{
    const brt_tile_plan *plan = tiler->plan;
    map_run self = {tiler, plan->record, map, stores, plan->row_axis};
    size_t run = run_of_columns(&self), gang = (size_t)map->form.gang;
    size_t left = tiler->first[BRT_COLUMNS] ? run - tiler->first[BRT_COLUMNS] % run : run;
    for (patch part = {0}; part.column < tiler->length[BRT_COLUMNS]; part.column += part.width) {
        part.width = brt_min(left, tiler->length[BRT_COLUMNS] - part.column);
        if (part.width > gang)
            part.width &= ~(gang - 1);
        run_rows(&self, part, band);
        left = left > part.width ? left - part.width : run;
    }
}

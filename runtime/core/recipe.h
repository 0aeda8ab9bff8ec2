/* A recipe is a map that was recorded instead of run. It hangs on the buffer that it will fill, and
 * holds the buffers that it reads, which nobody writes while they are held. One later call may
 * absorb it, and so compute its elements without storing them; for any other use it is stored.
 *
 * A recipe that fails spoils its buffer. The failure is kept for brt_report_late_failures, which
 * whoever uses these functions calls before it returns to the program. */
#ifndef BROOK_CORE_RECIPE_H
#define BROOK_CORE_RECIPE_H

#include "core/late_failures.h"
#include "core/record.h"

/* What a call adds up to with all that it has absorbed. */
typedef struct brt_weight {
    size_t steps, cost, argument_bytes;
} brt_weight;

/* Keeps a copy of the record, whose one output is a whole buffer that nothing else holds. Returns
 * false for want of memory. */
bool brt_defer(const brt_record *, brt_weight);

/* Runs a record together with the recipes of the buffers that it reads. */
bool brt_run_fused(brt_record *, brt_error *);

/* Takes the buffer's recipe for a call and adds its weight, unless another call has taken it or the
 * sum would pass `most`. */
bool brt_absorb(brt_buffer *, brt_weight *, brt_weight most);

/* Runs the buffer's recipe, if it has one. Returns whether that had been absorbed. */
bool brt_store(brt_buffer *);

/* Runs the recipes that read the buffer, unless a copy of it would take less memory than they. */
void brt_store_readers(const brt_buffer *);

/* Gives up a storage's count on its buffer. `heir`, a buffer of the same size or NULL, gets the
 * memory if its contents matter to nobody. */
void brt_abandon(brt_buffer *, brt_buffer *heir);

/* Runs every recipe that no call has absorbed. */
void brt_flush_recipes(void);

/* Runs the absorbed ones too, so that none is left. */
void brt_store_all_recipes(void);

/* Visits the record of each recipe that is not running, and runs none. */
void brt_edit_recipes(void (*edit)(brt_record *));

/* Drops the recipes that nobody can ask for. */
void brt_collect_recipes(void);

/* Runs the recipes that keep too much abandoned memory alive. */
void brt_tidy_recipes(void);

#endif

#include "ocl/tally.h"

#include "core/tally.h"

enum {
    USUAL_BYTES = 8 << 10, /* for all of a group's tallies, so that a unit holds many groups */
    LEAST_BYTES = 16,      /* the largest element */
    LEAST_ELEMENTS = 1 << 16,
};

static const unsigned char tally_text[] = {
#include "ocl/tally.inc"
};

/* A copy pays if its group has an element for each word that must be cleared and merged. */
static size_t largest_copy(const brt_record *record, size_t groups, size_t tallies)
{
    const brt_ocl *ocl = (const brt_ocl *)record->device;
    size_t count = brt_volume(record->range.extent), share = BRT_PROMISED_LOCAL_BYTES;
    while (share * tallies > brt_min(BRT_PROMISED_LOCAL_BYTES, ocl->limits.local_bytes))
        share /= 2;
    if (count < LEAST_ELEMENTS || share < LEAST_BYTES)
        return 0;
    return brt_min(share, count / groups * sizeof(uint32_t));
}

size_t brt_ocl_find_tallies(const brt_record *record, size_t groups, brt_kind *kinds)
{
    size_t tallies = 0;
    for (int i = 0; record->kernel->tallies && i < record->binding_count; i++)
        tallies += brt_tally_bytes(record, i) > 0;
    if (tallies == 0)
        return 0;
    size_t largest = largest_copy(record, groups, tallies), needed = 0;
    for (int i = 0; i < record->binding_count; i++) {
        size_t bytes = brt_tally_bytes(record, i);
        if (bytes > 0 && bytes <= largest) {
            kinds[i] = BRT_KIND_TALLY;
            needed = brt_max(needed, bytes);
        }
    }
    /* Powers of two keep the programs few. */
    size_t bytes = LEAST_BYTES;
    while (bytes < needed || 2 * bytes <= brt_min(USUAL_BYTES / tallies, largest))
        bytes *= 2;
    return needed > 0 ? bytes : 0;
}

void brt_ocl_print_tallies(FILE *text, const brt_variant *variant, int first)
{
#define NAMES(operation, type, identity) {#operation, #type},
    static const struct {
        const char *operation, *type;
    } names[] = {{0}, BRT_TALLIES(NAMES)};
#undef NAMES
    const brt_kernel *kernel = variant->kernel;
    for (int i = 0; i < kernel->parameter_count; i++) {
        brt_tally tally = brt_tally_of(kernel, i);
        if (variant->kinds[first + i] == BRT_KIND_TALLY)
            fprintf(text, "#define MERGE%d %s_%s\n#define IDENTITY%d %uu\n", first + i,
                    names[tally].operation, names[tally].type, first + i,
                    brt_tally_identity(tally));
    }
    fprintf(text, "#define TALLY_BYTES %zu\n#define TALLIES(X)", variant->tally_bytes);
    for (int i = 0; i < kernel->parameter_count; i++)
        if (variant->kinds[first + i] == BRT_KIND_TALLY)
            fprintf(text, " X(%d, brt_%s)", first + i, names[brt_tally_of(kernel, i)].type);
    fputs("\n", text);
    fwrite(tally_text, 1, sizeof tally_text, text);
}

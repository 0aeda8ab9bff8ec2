#include "ocl/tally.h"

#include "core/tally.h"

#include <inttypes.h>

enum {
    USUAL_BYTES = 8 << 10, /* for all of a group's tallies, so that a unit holds many groups */
    LEAST_BYTES = 32,      /* the largest element */
    LEAST_ELEMENTS = 1 << 16,
    /* With fewer terms for each float than this, carries are too rare to cost much. */
    LEAST_WIDE_TERMS = 8,
    MOST_WIDE_BYTES = 64 << 20,
    AID_ALIGNMENT = 256,
    ALL_SETS_BYTES = 512 << 10,
    MOST_SETS = 32,
};

static const unsigned char tally_text[] = {
#include "ocl/tally.inc"
};

brt_kind brt_without_copies(brt_kind kind)
{
    return kind == BRT_KIND_TALLY           ? BRT_KIND_SCATTER
           : kind == BRT_KIND_CARRIED_TALLY ? BRT_KIND_CARRIED
           : kind == BRT_KIND_WIDE_TALLY    ? BRT_KIND_WIDE
                                            : kind;
}

static brt_kind with_copies(brt_kind kind)
{
    return kind == BRT_KIND_CARRIED ? BRT_KIND_CARRIED_TALLY
           : kind == BRT_KIND_WIDE  ? BRT_KIND_WIDE_TALLY
                                    : BRT_KIND_TALLY;
}

static bool has_copies(brt_kind kind)
{
    return kind != brt_without_copies(kind);
}

static bool is_wide(brt_kind kind)
{
    return brt_without_copies(kind) == BRT_KIND_WIDE;
}

static bool has_aid(brt_kind kind)
{
    return is_wide(kind) || brt_without_copies(kind) == BRT_KIND_CARRIED;
}

/* A loop of unknown length counts as usual. */
static size_t count_terms(const brt_record *record)
{
    size_t trips = record->kernel->flags & BRT_KERNEL_LOOPS ? BRT_ASSUMED_TRIPS : 1;
    return brt_min(brt_volume(record->range.extent), SIZE_MAX / trips) * trips;
}

/* A copy pays if its group has an element for each word that must be cleared and merged. */
static size_t largest_copy(const brt_record *record, size_t groups, size_t arrays)
{
    const brt_ocl *ocl = (const brt_ocl *)record->device;
    size_t count = brt_volume(record->range.extent), share = BRT_PROMISED_LOCAL_BYTES;
    while (share * arrays > brt_min(BRT_PROMISED_LOCAL_BYTES, ocl->limits.local_bytes))
        share /= 2;
    if (count < LEAST_ELEMENTS || share < LEAST_BYTES)
        return 0;
    return brt_min(share, count / groups * sizeof(uint32_t));
}

static brt_kind kind_of_sums(const brt_record *record, int parameter)
{
    const brt_ocl_limits *limits = &((const brt_ocl *)record->device)->limits;
    size_t bytes = brt_tally_bytes(record, parameter), terms = count_terms(record);
    bool widens = limits->has_doubles && limits->has_long_atomics && bytes > 0 &&
                  bytes <= brt_min(MOST_WIDE_BYTES, limits->buffer_bytes / 8) &&
                  terms >= LEAST_ELEMENTS && bytes / sizeof(float) < terms / LEAST_WIDE_TERMS;
    return widens ? BRT_KIND_WIDE : BRT_KIND_CARRIED;
}

size_t brt_ocl_find_tallies(const brt_record *record, size_t groups, brt_kind *kinds)
{
    if (!(record->kernel->flags & BRT_KERNEL_ATOMICS))
        return 0;
    size_t tallies = 0, arrays = 0;
    for (int i = 0; i < record->binding_count; i++) {
        if (brt_takes_sums(record->kernel, i))
            kinds[i] = kind_of_sums(record, i);
        if (brt_tally_bytes(record, i) > 0) {
            tallies++;
            arrays += kinds[i] == BRT_KIND_CARRIED ? 2 : 1;
        }
    }
    if (tallies == 0)
        return 0;
    size_t largest = largest_copy(record, groups, arrays), needed = 0;
    for (int i = 0; i < record->binding_count; i++) {
        size_t bytes = brt_tally_bytes(record, i);
        if (bytes > 0 && bytes <= largest) {
            kinds[i] = with_copies(kinds[i]);
            needed = brt_max(needed, bytes);
        }
    }
    /* Powers of two keep the programs few. */
    size_t bytes = LEAST_BYTES;
    while (bytes < needed || 2 * bytes <= brt_min(USUAL_BYTES / tallies, largest))
        bytes *= 2;
    return needed > 0 ? bytes : 0;
}

brt_aids brt_ocl_plan_aids(const brt_record *record, const brt_kind *kinds)
{
    brt_aids aids = {0};
    for (int i = 0; i < record->binding_count; i++) {
        if (!has_aid(kinds[i]))
            continue;
        size_t bytes = brt_max(brt_scatter_bytes(record, i), 1);
        if (!is_wide(kinds[i])) {
            aids.bytes += brt_round_up(bytes, AID_ALIGNMENT);
            continue;
        }
        size_t set_bytes = brt_round_up(2 * bytes, AID_ALIGNMENT);
        aids.bytes += brt_max(set_bytes, brt_min(set_bytes * MOST_SETS, ALL_SETS_BYTES));
        aids.merged = brt_max(aids.merged, bytes / sizeof(float));
    }
    return aids;
}

void brt_ocl_print_spaces(FILE *text, const brt_specialisation *spec, int first)
{
    for (int i = 0; i < spec->kernel->parameter_count; i++) {
        brt_kind kind = spec->kinds[first + i];
        const char *space = has_copies(kind) ? "local" : "global";
        if (spec->kernel->parameters[i].role == BRT_ROLE_SCATTER)
            fprintf(text, "#define BRT_SPACE%d %s\n", i, space);
        if (has_aid(kind))
            fprintf(text, "#define BRT_SUM%d brt_%s_sum_%s\n#define BRT_AID_SPACE%d %s\n", i,
                    is_wide(kind) ? "wide" : "carried", space, i, is_wide(kind) ? "global" : space);
    }
}

static void print_list(FILE *text, const brt_specialisation *spec, int first, const char *name,
                       bool (*belongs)(brt_kind))
{
    int count = 0;
    for (int n = first; n < first + spec->kernel->parameter_count; n++) {
        if (!belongs(spec->kinds[n]))
            continue;
        if (count++ == 0)
            fprintf(text, "#define %s(X)", name);
        fprintf(text, " X(%s, %d)", brt_kind_name(spec->kinds[n]), n);
    }
    fputs("\n", text);
}

void brt_ocl_print_tallies(FILE *text, const brt_specialisation *spec, int first)
{
#define NAMES(operation, type, identity) {#operation, #type},
    static const struct {
        const char *operation, *type;
    } names[] = {{0}, BRT_TALLIES(NAMES)};
#undef NAMES
    const brt_kernel *kernel = spec->kernel;
    for (int i = 0, n = first; i < kernel->parameter_count; i++, n++) {
        if (!has_copies(spec->kinds[n]))
            continue;
        brt_tally tally = brt_tally_of(kernel, i);
        const char *type = names[tally].type;
        fprintf(text, "#define LEAF%d brt_%s\n#define WORD%d %s\n", n, type, n,
                brt_tally_leaf_bytes(tally) == sizeof(cl_ulong) ? "ulong" : "uint");
        fprintf(text, "#define MERGE%d %s_%s\n#define IDENTITY%d %" PRIu64 "u\n", n,
                names[tally].operation, type, n, brt_tally_identity(tally));
    }
    fprintf(text, "#define TALLY_BYTES %zu\n", spec->tally_bytes);
    fprintf(text, "#define AID_ALIGNMENT %d\n#define ALL_SETS_BYTES %d\n#define MOST_SETS %d\n",
            AID_ALIGNMENT, ALL_SETS_BYTES, MOST_SETS);
    print_list(text, spec, first, "TALLIES", has_copies);
    print_list(text, spec, first, "AIDED", has_aid);
    fwrite(tally_text, 1, sizeof tally_text, text);
}

/* Tells the user what decides a kernel's speed, a line for each finding. */
#include "emit/forms.h"
#include "passes/passes.h"

typedef struct Report {
    Text *out;
    const CompiledKernel *kernel;
} Report;

static void say(const Report *report, const Token *place, const char *format, ...) PRINTF_LIKE(3);

static void say(const Report *report, const Token *place, const char *format, ...)
{
    text_format(report->out, "%s:%d: %s: ", place->path, place->line, report->kernel->plain->name);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(report->out, format, arguments);
    va_end(arguments);
    text_add(report->out, "\n");
}

static const char *axis_names(Arena *arena, Dependence axes)
{
    Text names = {.arena = arena};
    if (!(axes & ON_AXES))
        return "the loop's trips";
    for (int axis = 0; axis < MAX_RANK; axis++)
        if (axes & on_axis(axis))
            text_format(&names, "%c", "xyzw"[axis]);
    return text_string(&names);
}

static void report_tiling(const Report *report)
{
    const Tiling *tiling = &report->kernel->tiling;
    Arena *arena = report->out->arena;
    FOR_EACH (nest, tiling->nests)
        say(report, nest->loop->source,
            "tiled on the CPU: columns along %s, packed, by rows along %s, %s",
            axis_names(arena, nest->sides.axes[SIDE_COLUMNS]),
            axis_names(arena, nest->sides.axes[SIDE_ROWS]),
            nest->packs[SHARERS_ROW] ? "packed" : "read in place");
    if (tiling->refused)
        say(report, tiling->refused->source, "not tiled on the CPU: the loop %s", tiling->obstacle);
}

/* A gather that find_runs understood stands in the second arm of a branch, after its run. */
static void report_gathers(const Report *report, const Block *block, const Variance *variance,
                           bool *is_reported)
{
    FOR_EACH_INSTR (instr, block) {
        const Instr *first = instr->control ? instr->control->blocks[0].first : NULL;
        if (instr->control && !(first && first->op == OP_RUN)) {
            report_gathers(report, &instr->control->blocks[0], variance, is_reported);
            report_gathers(report, &instr->control->blocks[1], variance, is_reported);
        } else if (instr->op == OP_GATHER && variance[instr->id] == VARIANCE_LANES &&
                   arg(instr, 0)->op != OP_RUN && arg(instr, 0)->op != OP_NEAR &&
                   arg(instr, 0)->op != OP_ACROSS && !is_reported[instr->slot]) {
            is_reported[instr->slot] = true;
            say(report, instr->source,
                "'%s' is gathered lane by lane: its index does not go in equal steps along x",
                report->kernel->plain->parameters.items[instr->slot].name);
        }
    }
}

/* The first of a scatter's atomics stands for all. */
static void report_atomics(const Report *report)
{
    const Kernel *kernel = report->kernel->plain;
    const Instr **tallies = find_tallies(kernel);
    bool *is_reported = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        if (!has_trait(instr, ATOMIC) || is_reported[instr->slot])
            continue;
        is_reported[instr->slot] = true;
        say(report, instr->source,
            tallies[instr->slot] ? "tallied: if '%s' is small, each thread or group works on a copy"
                                 : "atomic: positions that meet in '%s' wait for each other",
            kernel->parameters.items[instr->slot].name);
    }
    if (report->kernel->guarded)
        say(report, kernel->source,
            "guarded: an update cannot be atomic, so a call waits to see that none has met "
            "another");
    if (report->kernel->unshared)
        say(report, kernel->source,
            "unshared: updates are plain in a call whose indices keep the positions apart");
}

void report_speed(Text *out, const CompiledKernel *kernel)
{
    Report report = {out, kernel};
    const CompiledKernel *gangs = kernel->interior ? kernel->interior : kernel;
    const Kernel *plain = kernel->plain, *simd = gangs->simd;
    if (kernel->spread || simd->spreads_trips)
        say(&report, plain->source,
            "spread: on the CPU, the lanes share the loops of one position%s",
            kernel->spread ? " if those are long" : "");
    if (!simd->spreads_trips)
        say(&report, plain->source, "vectorised: %d elements at a time with AVX-512, %d with AVX2",
            gang_size(gangs, ISA_AVX512), gang_size(gangs, ISA_AVX2));
    if (kernel->interior)
        say(&report, plain->source,
            "split: the interior runs without clamps and tests of the edge");
    if (kernel->is_strict)
        say(&report, plain->source,
            "operands keep their order, which is slower: the body does not provably commute");
    report_tiling(&report);
    report_atomics(&report);

    const Variance *variance = find_variance(plain);
    FOR_EACH (instr, plain->instrs)
        if ((*instr)->op == OP_LOOP && !simd->spreads_trips &&
            variance[(*instr)->id] == VARIANCE_LANES)
            say(&report, (*instr)->source,
                "neighbours may leave the loop at different times, and wait for the last");
    report_gathers(&report, simd->body, find_variance(simd),
                   NEW_ARRAY(plain->arena, bool, plain->parameters.count));
}

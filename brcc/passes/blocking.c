/* Finds the loop to block, and the values that go into each bundle. */
#include "passes/blocking.h"

/* What tiles in local memory, and the states of several elements in registers, have room for. */
enum { MAX_TILED_WORDS = 4, MAX_TILED_STATE_WORDS = 8, MAX_ROW_WORDS = 16, MAX_STATE_WORDS = 32 };

enum { LEAST_PASSES = 8 }; /* the runtime blocks no shorter loop */

static bool is_induction(const Instr *loop, const Instr *instr)
{
    return instr->op == OP_CARRIED && instr->owner == loop && induction_stride(instr);
}

static bool rounds_by_target(Op op)
{
    return op == OP_FMA || op == OP_RSQRT || (op >= OP_EXP && op <= OP_HYPOT);
}

static unsigned dependence_of(const unsigned *dependence, const Instr *loop, const Instr *instr)
{
    if (is_induction(loop, instr))
        return ON_PASS | dependence[arg(instr, 0)->id] | dependence[induction_stride(instr)->id];
    if (has_trait(instr, ORDERED | VARYING))
        return ON_HISTORY;
    if (instr->op == OP_POSITION)
        return instr->part == 0 ? ON_X : instr->part == 1 ? ON_Y : ON_PLANE;
    unsigned result = instr->op == OP_GATHER        ? ON_STREAM
                      : rounds_by_target(instr->op) ? ON_ROUNDING
                                                    : 0;
    FOR_EACH (item, instr->args)
        result |= dependence[(*item)->id];
    return result;
}

static const unsigned *find_dependence(const Kernel *kernel, const Instr *loop)
{
    unsigned *dependence = NEW_ARRAY(kernel->arena, unsigned, kernel->instrs.count);
    FOR_EACH (instr, kernel->instrs)
        dependence[(*instr)->id] = dependence_of(dependence, loop, *instr);
    return dependence;
}

/* The bundle that brings a value to an element's step, or BUNDLE_COUNT if the step computes it. */
static Bundle bundle_of(const Blocking *blocking, const Instr *value, bool has_columns)
{
    unsigned dependence = blocking->dependence[value->id];
    if (value->id < blocking->loop->id)
        return dependence & (ON_X | ON_Y | ON_HISTORY) ? BUNDLE_STATE : BUNDLE_COUNT;
    if (dependence & ON_HISTORY || !(dependence & ON_PASS) || !(dependence & ON_STREAM))
        return BUNDLE_COUNT;
    if (!(dependence & ON_X))
        return BUNDLE_ROW;
    return has_columns && !(dependence & ON_Y) ? BUNDLE_COLUMN : BUNDLE_COUNT;
}

/* Marks what the loop's own results and the control flow within it use. */
static void mark_roots(const Blocking *blocking, bool *is_needed)
{
    const Instr *loop = blocking->loop;
    for (int id = loop->id + 1; id < loop->control->phis.items[0]->id; id++) {
        const Instr *instr = blocking->kernel->instrs.items[id];
        if (instr->owner != loop && has_trait(instr, ORDERED))
            FOR_EACH (item, instr->args)
                is_needed[(*item)->id] = true;
        else if (instr->op == OP_CARRIED && !induction_stride(instr))
            is_needed[arg(instr, 1)->id] = true;
    }
}

static void fill_bundles(Blocking *blocking, bool has_columns)
{
    const Kernel *kernel = blocking->kernel;
    bool *is_needed = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count);
    mark_roots(blocking, is_needed);
    for (int id = kernel->instrs.count; id-- > 0;) {
        const Instr *value = kernel->instrs.items[id];
        if (!is_needed[id] || bundle_of(blocking, value, has_columns) != BUNDLE_COUNT)
            continue;
        if (is_induction(blocking->loop, value))
            is_needed[arg(value, 0)->id] = is_needed[induction_stride(value)->id] = true;
        else if (!has_trait(value, ORDERED))
            FOR_EACH (item, value->args)
                is_needed[(*item)->id] = true;
    }

    memset(blocking->bundles, 0, sizeof blocking->bundles);
    FOR_EACH (carried, blocking->loop->control->carried)
        if (!induction_stride(*carried))
            LIST_ADD(kernel->arena, blocking->bundles[BUNDLE_STATE], *carried);
    FOR_EACH (value, kernel->instrs) {
        Bundle bundle = bundle_of(blocking, *value, has_columns);
        if (is_needed[(*value)->id] && bundle != BUNDLE_COUNT)
            LIST_ADD(kernel->arena, blocking->bundles[bundle], *value);
    }
}

int bundle_words(const Blocking *blocking, Bundle bundle)
{
    int words = 0;
    FOR_EACH (value, blocking->bundles[bundle])
        words += ir_type_bits((*value)->type) == 64 ? 2 : 1;
    return words;
}

static bool suits_tiles(const Blocking *blocking)
{
    unsigned of_rows = 0;
    FOR_EACH (value, blocking->bundles[BUNDLE_ROW])
        of_rows |= blocking->dependence[(*value)->id];
    return of_rows & ON_Y && bundle_words(blocking, BUNDLE_ROW) <= MAX_TILED_WORDS &&
           bundle_words(blocking, BUNDLE_COLUMN) <= MAX_TILED_WORDS &&
           bundle_words(blocking, BUNDLE_STATE) <= MAX_TILED_STATE_WORDS;
}

static const char *find_obstacle(Blocking *blocking)
{
    const Kernel *kernel = blocking->kernel;
    Counter counter = blocking->counter;
    if (ir_combines(kernel))
        return "is in a reduction";
    if (ir_uses(kernel, OP_SCATTER) || ir_uses_atomics(kernel) || ir_uses(kernel, OP_REREAD) ||
        ir_uses(kernel, OP_LOAD))
        return "is in a kernel with a scatter, a vout or a local array";
    if (blocking->loop->block != kernel->body)
        return "is inside a branch";
    if (blocking->loop->control->breaks.count != 1)
        return "does not have exactly one way out";
    if (!counter.value || counter.value->type != IR_I32)
        return "does not count in whole steps from a whole number while <, <=, > or >= a fixed "
               "bound";
    unsigned of_ends =
        blocking->dependence[arg(counter.value, 0)->id] | blocking->dependence[counter.bound->id];
    if (of_ends & ~ON_ROUNDING)
        return "has a start or a bound that is not made of constants alone";
    if (of_ends)
        return "has a start or a bound that depends on how a multiply-add or a function rounds";
    int64_t passes = fixed_trips(blocking->loop);
    if (passes > 0 && passes < LEAST_PASSES)
        return "is too short to gain";

    fill_bundles(blocking, true);
    if (!suits_tiles(blocking))
        fill_bundles(blocking, false);
    if (blocking->bundles[BUNDLE_ROW].count == 0)
        return "has no gather that neighbours in x share, outside its inner loops and indexed by "
               "its counter";
    if (blocking->bundles[BUNDLE_STATE].count == 0)
        return "carries nothing from pass to pass";
    if (bundle_words(blocking, BUNDLE_ROW) > MAX_ROW_WORDS ||
        bundle_words(blocking, BUNDLE_STATE) > MAX_STATE_WORDS)
        return "keeps or gathers too many values";
    return NULL;
}

static Blocking examine(const Kernel *kernel, const Instr *loop)
{
    Blocking blocking = {
        .kernel = kernel,
        .loop = loop,
        .counter = find_counter(loop),
        .dependence = find_dependence(kernel, loop),
    };
    blocking.obstacle = find_obstacle(&blocking);
    return blocking;
}

static int merit(const Blocking *blocking)
{
    return !blocking->loop ? 0 : blocking->obstacle ? 1 : is_two_dimensional(blocking) ? 3 : 2;
}

Blocking find_blocking(const Kernel *kernel)
{
    enum { MAX_TRIES = 8 };
    Blocking best = {0};
    if (ir_uses(kernel, OP_FUNCTION))
        return best;
    int tries = 0;
    FOR_EACH (instr, kernel->instrs) {
        if ((*instr)->op != OP_LOOP || (best.loop && (*instr)->block != kernel->body))
            continue;
        Blocking blocking = examine(kernel, *instr);
        if (merit(&blocking) > merit(&best))
            best = blocking;
        if (++tries == MAX_TRIES)
            break;
    }
    return best;
}

/* Whether the pass reaches a value as a term of a sum, and not as a factor. */
static bool adds_pass(const Blocking *blocking, const Instr *value, int depth)
{
    if (value->op == OP_CARRIED)
        return is_induction(blocking->loop, value) && induction_stride(value)->op == OP_CONST;
    if (value->op == OP_MUL || depth == 0)
        return false;
    for (int i = value->op == OP_FMA ? 2 : 0; i < value->args.count; i++)
        if (blocking->dependence[arg(value, i)->id] & ON_PASS &&
            adds_pass(blocking, arg(value, i), depth - 1))
            return true;
    return false;
}

bool bundle_follows_passes(const Blocking *blocking, Bundle bundle)
{
    enum { MAX_DEPTH = 8 };
    FOR_EACH (item, blocking->kernel->instrs) {
        const Instr *gather = *item;
        if (gather->op == OP_GATHER && bundle_of(blocking, gather, true) == bundle)
            return adds_pass(blocking, arg(gather, 0), MAX_DEPTH);
    }
    return false;
}

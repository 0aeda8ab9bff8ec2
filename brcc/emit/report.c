/* Tells the user what decides a kernel's speed, a line for each finding. */
#include "emit/forms.h"
#include "passes/passes.h"

typedef struct Reporter {
    Text *out;
    const CompiledKernel *kernel;
} Reporter;

static void say(const Reporter *reporter, const Token *place, const char *format, ...)
    PRINTF_LIKE(3);

static void say(const Reporter *reporter, const Token *place, const char *format, ...)
{
    text_format(reporter->out, "%s:%d: %s: ", place->path, place->line,
                reporter->kernel->plain->function->name->text);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(reporter->out, format, arguments);
    va_end(arguments);
    text_add(reporter->out, "\n");
}

static void report_blocking(const Reporter *reporter)
{
    const Blocking *blocking = &reporter->kernel->blocking;
    if (!blocking->loop || !ir_uses(blocking->kernel, OP_GATHER))
        return;
    const Token *place = blocking->loop->source;
    if (blocking->obstacle)
        say(reporter, place, "not blocked: the loop %s", blocking->obstacle);
    else if (is_two_dimensional(blocking))
        say(reporter, place, "blocked: rows and columns share the loop's gathers in tiles");
    else
        say(reporter, place, "blocked: neighbours in x share the loop's gathers, on OpenCL");
}

/* A gather that find_runs understood stands in the second arm of a branch, after its run. */
static void report_gathers(const Reporter *reporter, const Block *block, const Variance *variance,
                           bool *is_reported)
{
    FOR_EACH_INSTR (instr, block) {
        const Instr *first = instr->control ? instr->control->blocks[0].first : NULL;
        if (instr->control && !(first && first->op == OP_GATHER_RUN)) {
            report_gathers(reporter, &instr->control->blocks[0], variance, is_reported);
            report_gathers(reporter, &instr->control->blocks[1], variance, is_reported);
        } else if (instr->op == OP_GATHER && variance[instr->id] == VARIANCE_LANES &&
                   !is_reported[instr->slot]) {
            is_reported[instr->slot] = true;
            say(reporter, instr->source,
                "'%s' is gathered lane by lane: its index neither stays the same nor steps by one "
                "along x",
                reporter->kernel->plain->parameters.items[instr->slot].name);
        }
    }
}

static void report_tallies(const Reporter *reporter)
{
    const Kernel *kernel = reporter->kernel->plain;
    const Instr **tallies = find_tallies(kernel);
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        if (tallies[slot])
            say(reporter, tallies[slot]->source,
                "tallied: if '%s' is small, each thread or group works on a copy",
                kernel->parameters.items[slot].name);
}

void report_speed(Text *out, const CompiledKernel *kernel)
{
    Reporter reporter = {out, kernel};
    const Kernel *plain = kernel->plain, *simd = kernel->simd;
    say(&reporter, plain->function->name,
        "vectorised: %d elements at a time with AVX-512, %d with AVX2",
        gang_size(kernel, ISA_AVX512), gang_size(kernel, ISA_AVX2));
    if (plain->function->is_reduction && !kernel->commutes)
        say(&reporter, plain->function->name,
            "operands keep their order, which is slower: the body does not provably commute");
    report_blocking(&reporter);
    report_tallies(&reporter);

    const Variance *variance = find_variance(plain);
    FOR_EACH (instr, plain->instrs)
        if ((*instr)->op == OP_LOOP && variance[(*instr)->id] == VARIANCE_LANES)
            say(&reporter, (*instr)->source,
                "neighbours may leave the loop at different times, and wait for the last");
    report_gathers(&reporter, simd->body, find_variance(simd),
                   NEW_ARRAY(plain->arena, bool, plain->parameters.count));
}

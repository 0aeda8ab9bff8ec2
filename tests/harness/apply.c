/* Copies a test of passes from stdin to stdout, with what the passes really give in each case:
 *
 *     apply PASS...
 *     a kernel in the IR's text form
 *     gives
 *     the body that comes out, up to an empty line
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "ir/text.h"
#include "passes/passes.h"
#include "passes/stager.h"
#include "schedule/apart.h"
#include "schedule/decide.h"
#include "schedule/flags.h"
#include "schedule/interior.h"
#include "schedule/jam.h"
#include "schedule/partial.h"
#include "schedule/speculate.h"
#include "schedule/widen.h"
#include "simd/simd.h"

/* x goes from 8 to 39, y from 2 to 5, and the others are 0. */
static Box test_box(Builder *builder)
{
    static const int first[MAX_RANK] = {8, 2}, last[MAX_RANK] = {39, 5};
    Box box;
    for (int d = 0; d < MAX_RANK; d++) {
        box.first[d] = ir_integer(builder, IR_I32, first[d]);
        box.last[d] = ir_integer(builder, IR_I32, last[d]);
    }
    return box;
}

static Builder start_beside(const Kernel *kernel)
{
    return ir_start(arena_copy(kernel->arena, kernel, sizeof *kernel));
}

/* A kernel that gives these values to the leaves of its last parameter. */
static const Kernel *giving(Builder *builder, Instr *const *values, int count)
{
    for (int i = 0; i < count; i++)
        ir_build(builder, OP_OUTPUT, IR_VOID, builder->kernel->parameters.count - 1, i, &values[i]);
    remove_dead_code(builder->kernel);
    return builder->kernel;
}

static const Kernel *interior(const Kernel *kernel)
{
    Builder builder = start_beside(kernel);
    Box box = test_box(&builder);
    return assume_interior(&builder, kernel, &box, ON_AXES).kernel;
}

static const Kernel *decide(const Kernel *kernel)
{
    Builder builder = start_beside(kernel);
    Box box = test_box(&builder);
    return decide_within(&builder, kernel, &box);
}

static const Kernel *interior_holds(const Kernel *kernel)
{
    Builder builder = start_beside(kernel);
    Box box = test_box(&builder);
    Instr *answer = ir_select(&builder, assume_interior(&builder, kernel, &box, ON_AXES).holds,
                              ir_integer(&builder, IR_I32, 1), ir_integer(&builder, IR_I32, 0));
    return giving(&builder, &answer, 1);
}

/* Of the first parameter: its first and last x, and its first and last y. */
static const Kernel *footprint(const Kernel *kernel)
{
    Builder builder = start_beside(kernel);
    Box box = test_box(&builder);
    Bounds bounds = find_bounds(&builder, kernel, &box);
    Box touched = find_footprint(&bounds, 0);
    return giving(&builder,
                  (Instr *[]){touched.first[0], touched.last[0], touched.first[1], touched.last[1]},
                  4);
}

/* Of a reduction: its result for operands whose places are x and y, or none if it is strict. */
static const Kernel *in_any_order(const Kernel *kernel)
{
    Builder builder = start_beside(kernel);
    Order order = find_order(kernel);
    Partial operands[2];
    for (int i = 0; i < 2; i++) {
        Partial leaves = new_partial(&order);
        for (int leaf = 0; leaf < order.layout->leaves; leaf++)
            leaves[leaf] = ir_build(&builder, OP_INPUT, order.results[leaf]->type,
                                    i ? order.later : order.earlier, leaf, NULL);
        operands[i] =
            lone_partial(&order, leaves, ir_build(&builder, OP_POSITION, IR_I32, 0, i, NULL));
    }
    return giving(&builder, combine_freely(&builder, &order, operands[0], operands[1]),
                  order.is_strict ? 0 : order.layout->leaves);
}

/* Each position is its place in the tile, and gets a leaf of the output. */
static Instr *place_in_tile(Rewriter *rewriter, const Instr *old)
{
    const int *at = ((const Jam *)rewriter)->at;
    if (old->op == OP_POSITION)
        return ir_integer(&rewriter->builder, IR_I32, at[old->part]);
    Instr placed = *old;
    if (old->op == OP_OUTPUT)
        placed.part = at[0] + 2 * at[1];
    return copy_instr(rewriter, &placed);
}

static const Kernel *jam(const Kernel *kernel)
{
    JamTile tile = {.sides = {{on_axis(0), 2}, {on_axis(1), 2}}};
    return jam_kernel(&(Jam){0}, kernel, find_dependence(kernel), tile, place_in_tile);
}

/* Of a pusher whose second parameter is its only vout, which has no bound. */
static const Kernel *stager(const Kernel *kernel)
{
    Staging staging = plan_staging(kernel, (int[]){-1, 0}, 2);
    return make_stager(&staging, kernel);
}

static const Kernel *narrow(const Kernel *kernel)
{
    Builder builder = start_beside(kernel);
    Box box = test_box(&builder);
    Instr *holds = ir_bool(&builder, true);
    const Kernel *narrowed = narrow_lanes(kernel, &builder, &box, &holds);
    return narrowed ? narrowed : kernel;
}

/* For each outer loop, 1 if it can run apart. */
static const Kernel *loops_apart(const Kernel *kernel)
{
    Builder builder = start_beside(kernel);
    InstrList loops = find_outer_loops(kernel), answers = {0};
    FOR_EACH (loop, loops)
        LIST_ADD(kernel->arena, answers,
                 ir_integer(&builder, IR_I32, can_run_apart(kernel, *loop)));
    return giving(&builder, answers.items, answers.count);
}

static const Kernel *runs_of_two(const Kernel *kernel)
{
    int *runs = NEW_ARRAY(kernel->arena, int, kernel->instrs.count);
    FOR_EACH (instr, kernel->instrs)
        runs[(*instr)->id] = (*instr)->op == OP_LOOP ? 2 : 0;
    return unroll_runs(kernel, runs);
}

static const Kernel *apply(const char *pass, const Kernel *kernel)
{
#define PASS(name, ...)                                                                            \
    if (strcmp(pass, #name) == 0)                                                                  \
    return name(__VA_ARGS__)
    PASS(contract, kernel);
    PASS(defer_flags, kernel);
    PASS(decide, kernel);
    PASS(find_runs, kernel);
    PASS(find_whole_numbers, kernel);
    PASS(flatten_indices, kernel);
    PASS(footprint, kernel);
    PASS(hoist, kernel);
    PASS(in_any_order, kernel);
    PASS(interior, kernel);
    PASS(interior_holds, kernel);
    PASS(jam, kernel);
    PASS(loops_apart, kernel);
    PASS(make_atomic, kernel, NULL, NULL);
    PASS(narrow, kernel);
    PASS(predicate, kernel);
    PASS(promote_arrays, kernel);
    PASS(runs_of_two, kernel);
    PASS(share_inductions, kernel);
    PASS(share_arguments, kernel);
    PASS(simplify, kernel);
    PASS(speculate, kernel, ON_AXES);
    PASS(stager, kernel);
    PASS(unroll, kernel);
    PASS(unroll_within, kernel, 1, 100);
    PASS(widen, kernel, false);
    fprintf(stderr, "there is no pass '%s'\n", pass);
    exit(1);
}

static const char *run_case(Arena *arena, char *passes, const char *text)
{
    const char *fault = NULL;
    const Kernel *kernel = ir_read(arena, text, &fault);
    for (char *pass = strtok(passes, " \n"); pass && !fault; pass = strtok(NULL, " \n")) {
        kernel = apply(pass, kernel);
        fault = ir_verify(kernel);
    }
    if (fault)
        return arena_format(arena, "    fault: %s\n", fault);
    const char *body = strstr(ir_write(kernel), "\n    ");
    return body ? body + 1 : "";
}

int main(void)
{
    Arena *arena = arena_new();
    Text kernel = {.arena = arena};
    char *line = NULL, *passes = NULL;
    bool is_expected = false;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        is_expected &= *line != '\n';
        if (is_expected)
            continue;
        fputs(line, stdout);
        if (strncmp(line, "apply", strlen("apply")) == 0) {
            passes = arena_format(arena, "%s", line + strlen("apply"));
            kernel = (Text){.arena = arena};
        } else if (passes && strcmp(line, "gives\n") == 0) {
            fputs(run_case(arena, passes, text_string(&kernel)), stdout);
            is_expected = true;
        } else {
            text_add(&kernel, line);
        }
    }
    free(line);
    arena_free(arena);
    return !passes;
}

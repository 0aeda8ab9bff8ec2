/* Puts the text of a program together: support code, element functions, glue and skeleton. */
#include "gpu/draft.h"
#include "ocl/sort.h"
#include "print/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char operands_text[] = {
#include "ocl/operands.inc"
};

/* The number that the glue gives to a step's first parameter. */
static int first_parameter(const brt_specialisation *spec, int step)
{
    int number = 0;
    for (int i = 0; i < step; i++)
        number += spec->producers[i]->parameter_count;
    return number;
}

static int output_of(const brt_specialisation *spec, int step)
{
    return first_parameter(spec, step) + brt_find_role(spec->producers[step], BRT_ROLE_OUTPUT);
}

static void print_parameters(FILE *text, const brt_specialisation *spec, int first, int count)
{
    for (int i = first; i < first + count; i++)
        fprintf(text, " X(%s, %d)", brt_kind_name(spec->kinds[i]), i);
    fputs("\n", text);
}

/* The last step keeps BRT_SELF for the skeleton. */
static void print_step(FILE *text, const brt_specialisation *spec, int step, const char *element)
{
    const brt_kernel *kernel = brt_spec_step(spec, step);
    int first = first_parameter(spec, step);
    fprintf(text, "#undef BRT_SELF\n#define BRT_SELF(name) brt_step%d_##name\n%s", step, element);
    for (int i = 0; i < kernel->parameter_count; i++) {
        brt_kind kind = spec->kinds[first + i];
        fprintf(text, "typedef BRT_SELF(type%d) type%d;\n", i, first + i);
        if (kind >= BRT_KIND_FED)
            fprintf(text, "#define FROM%d %d\n", first + i,
                    output_of(spec, (int)(kind - BRT_KIND_FED)));
    }
    if (step < spec->producer_count)
        fprintf(text, "#define PARAMETERS%d(X)", step);
    else
        fputs("#define OWN_PARAMETERS(X)", text);
    print_parameters(text, spec, first, kernel->parameter_count);
}

static void print_glue(FILE *text, const brt_specialisation *spec)
{
    const char *index = spec->wide ? "ulong" : "uint";
    int producers = spec->producer_count;
    fprintf(text, "#define INDEX %s\n#define INDEX4 %s4\n#define INDEX8 %s8\n", index, index,
            index);
    fprintf(text, "#define GROUP %zu\n#define BATCH %zu\n", spec->group, spec->batch);
    fprintf(text, "#define DEPTH %d\n#define PACK %zu\n", spec->depth, spec->pack);
    fprintf(text, "#define COMMUTES %d\n", (spec->kernel->flags & BRT_KERNEL_COMMUTES) != 0);
    fprintf(text, "#define SPILLS %d\n#define POOLS %d\n", spec->spills, spec->pools);
    if (producers > 0)
        fprintf(text, "#define PRODUCED %d\n", output_of(spec, producers - 1));
    fputs("#define PRODUCER_PARAMETERS(X)", text);
    print_parameters(text, spec, 0, first_parameter(spec, producers));
    fputs("#define PRODUCERS(X)", text);
    for (int step = 0; step < producers; step++)
        fprintf(text, " X(brt_step%d_element, PARAMETERS%d)", step, step);
    fputs("\n", text);
}

typedef struct order {
    FILE *text;
    const brt_specialisation *spec;
} order;

static bool print_steps(Arena *arena, void *context, brt_error *error)
{
    const order *self = context;
    Text support = {.arena = arena};
    print_opencl_support(&support, false);
    fputs(text_string(&support), self->text);
    for (int step = 0; step <= self->spec->producer_count; step++) {
        const brt_kernel *described = brt_spec_step(self->spec, step);
        const Kernel *kernel = described->ir ? brt_read_kernel(arena, described, error) : NULL;
        Text element = {.arena = arena};
        if (kernel)
            print_element_function(&element, kernel, "element", 0);
        else if (described->ir)
            return false;
        print_step(self->text, self->spec, step, text_string(&element));
    }
    return true;
}

char *brt_ocl_source(const brt_specialisation *spec, brt_error *error)
{
    char *source = NULL;
    size_t length;
    FILE *text = open_memstream(&source, &length);
    brt_describe(error, "out of memory");
    if (!text)
        return NULL;
    bool has_steps = brt_with_arena(print_steps, &(order){text, spec}, error);
    print_glue(text, spec);
    fwrite(operands_text, 1, sizeof operands_text, text);
    brt_ocl_print_sort(text, spec);
    bool failed = !has_steps || ferror(text);
    if (fclose(text) != 0 || failed) {
        free(source);
        return NULL;
    }
    return source;
}

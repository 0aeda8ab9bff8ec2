/* What to write in place of a name that means nothing. */
#include "base/spelling.h"
#include "check/builtin.h"
#include "check/checker.h"

/* What C, CUDA, OpenCL C, GLSL and Brook's own host code have taught people to write. */
static const struct {
    const char *names, *hint;
} habits[] = {
    {"threadIdx blockIdx blockDim get_global_id gl_GlobalInvocationID",
     "; an element's position is 'instance()'"},
    {"__syncthreads barrier", "; elements cannot wait for each other, so use two kernels"},
    {"atomicSub atomicInc atomicDec atomic_sub atomic_inc atomic_dec",
     "; write it with 'atomicAdd'"},
    {"mix", "; did you mean 'lerp'?"},
    {"inversesqrt", "; did you mean 'rsqrt'?"},
    {"sincos sincosf", "; call 'sin' and 'cos'"},
    {"make_float2 make_float3 make_float4 make_int2 make_int3 make_int4 vec2 vec3 vec4",
     "; vectors are named and made as in 'float2(x, y)'"},
    {"puts putchar fputs fprintf", "; a kernel prints with 'printf'"},
    {"exit abort", "; a kernel stops the program with 'assert'"},
    {"malloc calloc free", "; declare an array of fixed size, or pass a stream"},
    {"memcpy memmove memset", "; assign the values, in a loop if there are many"},
    {"rand random drand48", "; <brook/random.brh> has random numbers for kernels"},
    {"streamSize streamExtent streamCount streamPushed",
     "; call it on the host, and pass the result as a parameter"},
    {"streamRead streamWrite streamCopy streamFill streamSwap streamPrint streamScan "
     "streamScanExclusive streamSort streamSortBy streamGatherOp streamScatterOp",
     "; it works on whole streams, so call it on the host"},
};

const char *foreign_hint(const Token *name)
{
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        if (token_is_one_of(name, habits[i].names))
            return habits[i].hint;
    return NULL;
}

static void consider_values(const Checker *checker, Guess *guess)
{
    consider_declared(checker, guess);
    consider_host_names(&checker->outline.names, HOST_CONSTANT, guess);
    consider_builtin_constants(guess);
}

static void consider_functions(const Checker *checker, Guess *guess)
{
    FOR_EACH (function, checker->program->functions)
        if (*function != checker->scope->function)
            guess_consider(guess, (*function)->name->text);
    consider_builtins(guess);
    guess_consider(guess, "instance");
    guess_consider(guess, "indexof");
    guess_consider(guess, "push");
    consider_types(&checker->outline, guess);
}

const char *hint_for_name(const Checker *checker, const Token *name, NameUse use)
{
    const char *hint = foreign_hint(name);
    if (hint)
        return hint;
    if (has_many_errors(checker->diagnostics))
        return "";
    Guess guess = {.typed = name->text};
    if (use == USE_VALUE)
        consider_values(checker, &guess);
    else if (use == USE_CALL)
        consider_functions(checker, &guess);
    else if (use == USE_TYPE)
        consider_types(&checker->outline, &guess);
    else
        consider_host_names(&checker->outline.tags, HOST_TYPE, &guess);
    return guess_hint(checker->arena, &guess);
}

void report_missing_field(Checker *checker, const Type *type, const Token *name)
{
    Guess guess = {.typed = name->text};
    if (!has_many_errors(checker->diagnostics))
        FOR_EACH (field, type->fields)
            if (field->name)
                guess_consider(&guess, field->name);
    ERROR_AT(checker, name, "%s has no field '%s'%s", type->name, name->text,
             guess_hint(checker->arena, &guess));
}

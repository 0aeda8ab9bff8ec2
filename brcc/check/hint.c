/* What to write in place of a name that means nothing. */
#include "base/spelling.h"
#include "check/builtin.h"
#include "check/checker.h"

/* What CUDA, OpenCL C and GLSL have taught people to write. */
static const char *foreign_hint(const Token *name)
{
    if (token_is_one_of(name, "threadIdx blockIdx blockDim get_global_id gl_GlobalInvocationID"))
        return "; an element's position is 'instance()'";
    if (token_is_one_of(name, "atomicSub atomicInc atomicDec atomic_sub atomic_inc atomic_dec"))
        return "; write it with 'atomicAdd'";
    return token_is(name, "mix")           ? "; did you mean 'lerp'?"
           : token_is(name, "inversesqrt") ? "; did you mean 'rsqrt'?"
                                           : NULL;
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

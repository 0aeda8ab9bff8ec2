/* Nearly any flag may define a macro, so the preprocessor gets all but those listed here. */
#include "driver/c_flags.h"

#include <fnmatch.h>
#include <string.h>

/* These choose what the compiler writes, which is for brcc to say. */
static const char dropped_flags[] =
    "-c -S -E -o* -x* -M* -Wp,-M* -P -C -CC -H -v -### -d[A-Z] -save-temps* -fsyntax-only "
    "-fpreprocessed -fdirectives-only -fdebug-cpp -fpch-* -fmodules -ftime-trace* -include-pch";
/* These would only stop the preprocessor, clutter its output, or hide a kernel's built-ins. */
static const char compiler_flags[] =
    "-g* -W -W[!p]* -Wp[!,]* -pedantic* -fdump-* -fsignaling-nans -Xassembler";
static const char linker_flags[] = "-l* -L* -Wl,* -Xlinker -T -u -z";

/* Their value is the next word. */
static const char flags_with_value[] =
    "-[ABDILTUlouxz] -M[FJQT] -X* -include -include-pch -imacros -idirafter -iquote -isystem "
    "-isysroot -iprefix -iwithprefix -iwithprefixbefore -imultilib -ivfsoverlay -arch -mllvm "
    "-specs -target --param --sysroot --include";

/* Single spaces separate the patterns. */
static bool matches(Arena *arena, const char *word, const char *patterns)
{
    Command split = {.arena = arena};
    command_add_split(&split, patterns);
    FOR_EACH (pattern, split.words)
        if (fnmatch(*pattern, word, 0) == 0)
            return true;
    return false;
}

/* NULL for a word that is dropped, as the name of an input is. */
static StringList *list_for(Arena *arena, const char *word, Options *options)
{
    if (!matches(arena, word, "-?* @*") || matches(arena, word, dropped_flags))
        return NULL;
    if (matches(arena, word, linker_flags))
        return &options->linker_flags;
    return matches(arena, word, compiler_flags) ? &options->compiler_flags
                                                : &options->preprocessor_flags;
}

static bool is_end(const char *word)
{
    return !word || strcmp(word, "--") == 0;
}

/* As CMake does for clang. It names the header's text too, and the compiled one may not exist yet.
 */
static bool names_precompiled_header(const char *const *words)
{
    static const char *const opening[] = {"-Xclang", "-include-pch", "-Xclang"};
    for (size_t i = 0; i < COUNT_OF(opening); i++)
        if (is_end(words[i]) || strcmp(words[i], opening[i]) != 0)
            return false;
    return !is_end(words[COUNT_OF(opening)]);
}

int take_c_flags(Arena *arena, const char *const *words, Options *options)
{
    int count = 0;
    while (!is_end(words[count])) {
        if (names_precompiled_header(words + count)) {
            count += 4;
            continue;
        }
        const char *word = words[count++];
        bool has_value = matches(arena, word, flags_with_value);
        if (has_value && is_end(words[count]))
            break;
        const char *value = has_value ? words[count++] : NULL;
        StringList *list = list_for(arena, word, options);
        if (list)
            LIST_ADD(arena, *list, word);
        if (list && value)
            LIST_ADD(arena, *list, value);
    }
    return count;
}

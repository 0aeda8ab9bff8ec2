#include "driver/c_flags.h"

#include <string.h>

typedef struct CFlag {
    const char *prefix;
    bool has_value; /* which is the next word if the flag is just its prefix */
} CFlag;

static const CFlag taken_flags[] = {
    {"-D", true},        {"-U", true},        {"-I", true},         {"-iquote", true},
    {"-isystem", true},  {"-include", true},  {"-idirafter", true}, {"-imacros", true},
    {"-isysroot", true}, {"--sysroot", true}, {"-Wp,-D", false},    {"-Wp,-U", false},
    {"-pthread", false}, {"-fopenmp", false}, {"-march=", false},
};

static bool is_end(const char *word)
{
    return !word || strcmp(word, "--") == 0;
}

static const CFlag *find_flag(const char *word)
{
    for (const CFlag *flag = taken_flags; flag < taken_flags + COUNT_OF(taken_flags); flag++)
        if (strncmp(word, flag->prefix, strlen(flag->prefix)) == 0)
            return flag;
    return NULL;
}

char **take_c_flags(Arena *arena, char **words, StringList *taken)
{
    while (!is_end(*words)) {
        const char *word = *words++;
        const CFlag *flag = find_flag(word);
        bool value_follows = flag && flag->has_value && strcmp(word, flag->prefix) == 0;
        if (!flag || (value_follows && is_end(*words)))
            continue;
        LIST_ADD(arena, *taken, word);
        if (value_follows)
            LIST_ADD(arena, *taken, *words++);
    }
    return words;
}

/* A translation unit as the system's C preprocessor sees it, tied back to what the user wrote. */
#ifndef BRCC_SOURCE_UNIT_H
#define BRCC_SOURCE_UNIT_H

#include "base/map.h"
#include "source/file.h"
#include "source/filter.h"

/* One #define or #undef. */
typedef struct Macro {
    const struct Macro *earlier;  /* of the same name */
    const struct Macro *far_back; /* a shortcut along `earlier`, as in a skew-binary list */
    int count;                    /* of the earlier ones */
    int position;                 /* the index of the first token of the unit that follows it */
    bool is_defined, has_parameters, is_system;
    bool is_given; /* by the compiler or its flags */
    const SourceFile *file;
    TokenRange body;        /* empty when last is before first */
    const char *definition; /* all that follows its name, as the preprocessor printed it */
    size_t definition_length;
    const Token *directive; /* its raw '#', if it stands in one of the user's files */
} Macro;

typedef struct Unit {
    LIST(SourceFile *) files;
    TokenList tokens;                     /* without directives, and closed by TOKEN_END */
    Map macros;                           /* to the latest Macro */
    LIST(const Token *) missing_includes; /* of the main file */
    bool lacks_headers;                   /* those or any other, which may declare any name */
} Unit;

/* `preprocessor` is the compiler with the user's flags. NULL after a failure. */
Unit *preprocess(Arena *arena, Diagnostics *diagnostics, const char *path, Command preprocessor);

/* The unit in what `-E -dD` printed for a file, with its tokens not yet aligned; or NULL. */
Unit *read_preprocessed(Arena *arena, Diagnostics *diagnostics, SourceFile *file,
                        const Text *output);

/* The definition in force at a token of the unit, or NULL. */
static inline const Macro *macro_at(const Unit *unit, const char *name, const Token *at)
{
    const Macro *macro = map_get(&unit->macros, name);
    ptrdiff_t position = at - unit->tokens.items;
    while (macro && macro->position > position)
        macro = macro->earlier && macro->far_back->position > position ? macro->far_back
                                                                       : macro->earlier;
    return macro && macro->is_defined ? macro : NULL;
}

/* Fills in `written` for the unit's tokens and `is_live` for the raw ones. */
void align_tokens(Arena *arena, Unit *unit);

#endif

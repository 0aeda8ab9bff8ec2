/* What the C library declares, asked of the C compiler's own headers. */
#include "host/rewriter.h"
#include "source/cpp.h"

/* A name belongs to the first of these that declares it. */
static const char standard_headers[] = "stddef.h stdbool.h stdarg.h stdint.h limits.h float.h "
                                       "errno.h assert.h ctype.h time.h stdio.h string.h stdlib.h "
                                       "math.h unistd.h";

Filter ask_for_standard_headers(const Unit *program, Command compiler)
{
    Command headers = {.arena = compiler.arena};
    command_add_split(&headers, standard_headers);
    Text text = {.arena = compiler.arena};
    if (map_get(&program->macros, "_GNU_SOURCE"))
        text_add(&text, "#define _GNU_SOURCE\n");
    FOR_EACH (header, headers.words)
        text_format(&text, "#include <%s>\n", *header);
    return start_preprocessor(compiler, &text);
}

const Unit *read_standard_headers(Arena *arena, Filter request)
{
    Text output = {.arena = arena};
    SourceFile *file = NEW(arena, SourceFile);
    file->path = "<brcc>";
    bool succeeded = filter_finish(request, &output).has_succeeded;
    /* They serve only for hints, so their faults are not reported. */
    return succeeded ? read_preprocessed(arena, diagnostics_new(arena, false), file, &output)
                     : NULL;
}

const char *standard_header_of(const Host *host, const char *name)
{
    if (!host->library || name[0] == '_' || (builtin_type(name) && strcmp(name, "bool") != 0))
        return NULL;
    const HostName *declared = map_get(&host->library_outline.names, name);
    const Macro *macro = map_get(&host->library->macros, name);
    const SourceFile *file = declared ? declared->declaration.first->file : NULL;
    if (!file && macro && macro->is_defined) {
        while (macro->earlier)
            macro = macro->earlier;
        file = macro->file;
    }
    while (file && file->parent && file->parent->parent)
        file = file->parent;
    const char *slash = file && file->parent ? strrchr(file->path, '/') : NULL;
    return slash ? slash + 1 : NULL;
}

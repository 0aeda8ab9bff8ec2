/* The order of the host rewriter's steps. */
#include "host/rewriter.h"

static void prepare_edits(Host *host)
{
    host->files = NEW_ARRAY(host->arena, FileEdits, host->unit->files.count);
    FOR_EACH (item, host->unit->files) {
        const SourceFile *file = *item;
        FileEdits *edits = &host->files[file->index];
        edits->edits = NEW_ARRAY(host->arena, Edit, file->tokens.count);
        edits->has_changes = file->had_control_z;
        if (!file->parent || !file->parent->text)
            continue;
        const Token *hash = first_token_from_line(file->parent, file->included_at + 1);
        while (hash > file->parent->tokens.items && !(--hash)->starts_line)
            continue;
        if (!starts_directive(hash, "include include_next"))
            continue;
        edits->include = hash;
        if (file->text && !file->is_generated)
            edit_of(host, hash)->enters = file;
    }
}

Host *rewrite_host(Arena *arena, Diagnostics *diagnostics, HostInput input)
{
    Host *host = NEW(arena, Host);
    *host = (Host){
        .arena = arena,
        .diagnostics = diagnostics,
        .unit = input.unit,
        .program = input.program,
        .outline = outline_tokens(arena, input.unit->tokens.items),
        .library = input.library,
        .makes_header = input.is_header,
        .kernels = {.arena = arena},
        .macro_bodies = {.arena = arena},
        .symbols = {.arena = arena},
        .members = {.arena = arena},
        .variables = {.arena = arena},
        .callables = {.arena = arena},
        .labels = {.arena = arena},
    };
    if (input.library)
        host->library_outline = outline_tokens(arena, input.library->tokens.items);
    prepare_edits(host);
    replace_kernels(host);
    walk_sequence(host, sequence_host_code(host));
    mend_library_use(host);
    plan_includes(host);
    return host;
}

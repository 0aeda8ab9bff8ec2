#include "driver/translate.h"

#include "base/path.h"
#include "driver/manifest.h"
#include "emit/emit.h"
#include "host/host.h"

/* In UTF-8 or Latin-1. The scanner takes any byte past ASCII for a letter. */
static bool holds_no_break_space(const Token *name)
{
    for (const char *at = name->text; (at = strchr(at, '\xA0')); at++)
        if (at == name->text || at[-1] == '\xC2' || !(at[-1] & 0x80))
            return true;
    return false;
}

/* Text from web pages has them, and nothing else would tell the user what is wrong. */
static bool check_spaces(Diagnostics *diagnostics, const Unit *unit)
{
    FOR_EACH (file, unit->files)
        FOR_EACH (token, (*file)->tokens)
            if (token->kind == TOKEN_NAME && token->is_live && holds_no_break_space(token))
                report_error(diagnostics, token,
                             "there is a no-break space here; replace it with a plain one");
    return error_count(diagnostics) == 0;
}

/* No C compiler will see the host code of a manifest, and tell of these. */
static void warn_of_missing_includes(Diagnostics *diagnostics, const Unit *unit)
{
    FOR_EACH (header, unit->missing_includes)
        report_warning(diagnostics, *header, "this header was not found, and is skipped");
}

/* An #include has no escapes, so a folder with a quote in its name is left to the user's -I. */
static const char *way_to_source(Arena *arena, const char *output, const Unit *unit)
{
    const char *way = output ? way_between(arena, output, unit->files.items[0]->path) : "";
    return strpbrk(way, "\"\n\r") ? "" : way;
}

/* A file may include its own header, which must not count as newer than the translation. */
static void add_dependencies(Arena *arena, const Unit *unit, Translation translation)
{
    FOR_EACH (file, unit->files)
        if ((*file)->text &&
            !(translation.header_path && is_same_file((*file)->path, translation.header_path)))
            LIST_ADD(arena, *translation.dependencies, (*file)->path);
    /* The build may have yet to make one, and must then translate again. */
    const char *own = translation.header_path ? translation.header_path : "";
    own += strlen(folder_of(arena, own));
    FOR_EACH (header, unit->missing_includes) {
        if ((*header)->kind != TOKEN_STRING)
            continue;
        const char *name = arena_strndup(arena, (*header)->text + 1, strlen((*header)->text) - 2);
        if (strcmp(name + strlen(folder_of(arena, name)), own) != 0)
            LIST_ADD(arena, *translation.dependencies, name);
    }
}

static bool compile(Arena *arena, Diagnostics *diagnostics, const Options *options,
                    const Unit *unit, Translation translation)
{
    Filter request = ask_for_standard_headers(unit, compiler_command(arena, options->is_verbose));
    const Program *program = check_program(arena, diagnostics, unit->tokens.items);
    KernelCode code = {0};
    if (error_count(diagnostics) == 0)
        code = emit_kernels(arena, diagnostics, program, options->dumps ? stdout : NULL,
                            translation.opencl);
    else
        FOR_EACH (header, unit->missing_includes)
            report_note(diagnostics, *header,
                        "this header was not found; if a kernel needs it, name its folder with -I");
    HostInput input = {unit, program, read_standard_headers(arena, request),
                       .is_header = !translation.c,
                       .way_to_source = way_to_source(arena, translation.path, unit)};
    Host *host = rewrite_host(arena, diagnostics, input);
    if (error_count(diagnostics) > 0)
        return false;

    if (options->mode == MODE_MANIFEST)
        warn_of_missing_includes(diagnostics, unit);
    if (options->is_verbose)
        fputs(text_string(&code.report), stderr);
    if (translation.c)
        print_translation(host, &code.c, translation.c);
    if (translation.header)
        print_header(host, translation.header);
    if (translation.manifest)
        add_program_manifest(translation.manifest, program, &code.c);
    return error_count(diagnostics) == 0;
}

Verdict translate(Arena *arena, const Options *options, Installation installation, const char *path,
                  Translation translation)
{
    Command preprocessor = compiler_command(arena, options->is_verbose);
    command_add_all(&preprocessor, options->preprocessor_flags);
    command_add(&preprocessor, "-idirafter");
    command_add(&preprocessor, installation.include_folder);
    command_add(&preprocessor, "-isystem");
    command_add(&preprocessor,
                arena_format(arena, "%s/brook/private/brcc", installation.include_folder));
    Diagnostics *diagnostics = diagnostics_new(arena, options->warnings_are_errors);
    const Unit *unit = preprocess(arena, diagnostics, path, preprocessor);
    if (!unit)
        return (Verdict){false, list_diagnostics(diagnostics)};
    add_dependencies(arena, unit, translation);

    bool is_compiled_as_c = translation.c && options->mode != MODE_MANIFEST;
    bool succeeded = check_spaces(diagnostics, unit) &&
                     (!is_compiled_as_c || check_host_is_c(arena, diagnostics, unit)) &&
                     compile(arena, diagnostics, options, unit, translation);
    return (Verdict){succeeded, list_diagnostics(diagnostics)};
}

#include "driver/build.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "driver/configured.h"
#include "driver/output.h"
#include "source/scratch.h"
#include "source/terminal.h"

typedef struct Build {
    Arena *arena;
    const Options *options;
    Installation installation;
    const char *folder;
    StringList objects;
} Build;

static const char *new_file(Build *build, const char *suffix)
{
    return arena_format(build->arena, "%s/%d%s", build->folder, build->objects.count, suffix);
}

static Command compiler_writing(const Build *build, const char *output)
{
    Command compiler = compiler_command(build->arena, build->options->is_verbose);
    compiler.temporary_folder = build->folder;
    command_add_all(&compiler, build->options->preprocessor_flags);
    command_add_all(&compiler, build->options->compiler_flags);
    FOR_EACH (flag, build->options->compiler_flags)
        if (strncmp(*flag, "-g", 2) == 0 && strcmp(*flag, "-g0") != 0)
            command_add(&compiler, "-DBRT_WATCHING=1"); /* gdb shows the variables of kernels */
    command_add(&compiler, arena_format(build->arena, "-I%s", build->installation.include_folder));
    command_add(&compiler, "-o");
    command_add(&compiler, output);
    return compiler;
}

/* Each file is compiled apart, so that it finds the headers beside its own source. */
static bool compile_translation(Build *build, const char *source, const Text *translation)
{
    const char *c = new_file(build, ".c"), *object = new_file(build, ".o");
    LIST_ADD(build->arena, build->objects, object);
    Command compiler = compiler_writing(build, object);
    command_add(&compiler, "-iquote");
    command_add(&compiler, arena_format(build->arena, "%s.", folder_of(build->arena, source)));
    command_add(&compiler, "-c");
    command_add(&compiler, c);
    return write_text(c, translation) && command_run(&compiler);
}

static bool compile_and_link(Build *build, const Text *translations, const char *program)
{
    const Options *options = build->options;
    for (int i = 0; i < options->sources.count; i++)
        if (!compile_translation(build, options->sources.items[i], &translations[i]))
            return false;

    const char *libraries = build->installation.library_folder;
    Command linker = compiler_writing(build, program);
    command_add_all(&linker, build->objects);
    command_add_all(&linker, options->other_inputs);
    command_add_all(&linker, options->linker_flags);
    command_add(&linker, arena_format(build->arena, "-L%s", libraries));
    command_add_split(&linker, "-Xlinker -rpath -Xlinker");
    command_add(&linker, libraries);
    command_add_split(&linker, "-lbrook -lm " BRCC_STATIC_ONLY_LIBS);
    return command_run(&linker);
}

bool build_program(Arena *arena, const Options *options, Installation installation,
                   const Text *translations, const char *program)
{
    Build build = {.arena = arena, .options = options, .installation = installation};
    build.folder = scratch_open(arena);
    if (!build.folder)
        return false;
    bool succeeded = compile_and_link(&build, translations, program);
    scratch_remove(build.folder);
    return succeeded;
}

int build_nameless_program(Arena *arena, const Options *options, Installation installation,
                           const Text *translations)
{
    Build build = {.arena = arena, .options = options, .installation = installation};
    build.folder = scratch_open(arena);
    if (!build.folder)
        return -1;
    const char *program = new_file(&build, "");
    int descriptor = -1;
    if (compile_and_link(&build, translations, program)) {
        descriptor = open(program, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            complain("cannot open the program that was built: %s", strerror(errno));
    }
    scratch_remove(build.folder);
    return descriptor;
}

void run_program(Arena *arena, const Options *options, int program)
{
    Command command = {.arena = arena};
    command_add(&command, without_suffix(arena, options->sources.items[0]));
    command_add_all(&command, options->program_arguments);
    command_add(&command, NULL);
    fexecve(program, (char *const *)command.words.items, environ);
    complain("cannot run the program: %s; set TMPDIR to a folder that allows it", strerror(errno));
}

/* Asking through a program gives the answer of the very library that programs get, and keeps brcc
 * itself free of OpenCL. */
void run_device_lister(Arena *arena, bool is_verbose, Installation installation)
{
    Options options = {.is_verbose = is_verbose};
    LIST_ADD(arena, options.sources, "devices");
    Text source = {.arena = arena};
    text_add(&source, "#include <brook/private/devices.h>\n"
                      "#include <stdio.h>\n"
                      "int main(void)\n"
                      "{\n"
                      "    brt_print_devices();\n"
                      "    if (fflush(stdout) == 0 && !ferror(stdout))\n"
                      "        return 0;\n"
                      "    perror(\"brcc: error: cannot write to the standard output\");\n"
                      "    return 1;\n"
                      "}\n");
    int program = build_nameless_program(arena, &options, installation, &source);
    if (program >= 0)
        run_program(arena, &options, program);
}

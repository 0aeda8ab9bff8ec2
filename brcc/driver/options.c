#include "driver/options.h"

#include <stdio.h>
#include <string.h>

#include "base/path.h"
#include "driver/c_flags.h"
#include "driver/old_flags.h"
#include "source/terminal.h"

static const char help[] =
    "Usage: brcc [OPTION]... FILE.br...            write FILE.c beside each file\n"
    "       brcc [OPTION]... FILE.brh...           write the header FILE.hpp\n"
    "       brcc --exe [-o PROGRAM] FILE...        compile and link with $CC\n"
    "       brcc --run FILE... [-- ARGUMENT...]    build in a temporary folder and run\n"
    "\n"
    "  -o PREFIX        write PREFIX.c, or PREFIX itself if it ends in .c\n"
    "  --header         also write FILE.h, for callers in C and C++\n"
    "  -k               also write the OpenCL kernels to FILE.cl\n"
    "  -n               check only, and write nothing\n"
    "  -I DIR           look for headers in DIR\n"
    "  -D NAME[=VALUE]  define a macro\n"
    "  -U NAME          undefine a macro\n"
    "  --cflags FLAG... the rest are the C compiler's flags, which the preprocessor gets too\n"
    "  -MD              also write a make rule to FILE.d\n"
    "  -MF PATH         write that rule to PATH\n"
    "  -Werror          treat warnings as errors\n"
    "  -v               show the commands that brcc runs\n"
    "  --dump           print the kernels' IR after each stage\n"
    "  --devices        list the CPU's instruction sets and the OpenCL devices\n"
    "  -h, --help       print this help\n"
    "  --version        print the version\n"
    "\n"
    "With --exe and --run, C files, objects, libraries and the flags -lNAME, -LDIR, -O, -g,\n"
    "-std, -mNAME, -fNAME and -pthread go to $CC.\n"
    "The flags of BrookGPU's and Brook+'s compilers are accepted; -v lists those that are "
    "ignored.\n"
    "The exit status is 0, 1 for a faulty program, or 2 for a wrong call.\n";

typedef struct Parser {
    Arena *arena;
    char **next;
    Options *options;
    StringList ignored;
    const char *build_flag; /* one that only --exe and --run take */
} Parser;

void print_help(void)
{
    fputs(help, stdout);
}

bool is_prototype_file(const char *path)
{
    return has_suffix(path, ".brh");
}

static bool has_prefix(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

/* The value may be joined to the option or follow it. */
static bool read_value(Parser *parser, const char *word, int length, const char **value)
{
    if (*value)
        return complain("'%.*s' is given twice", length, word);
    *value = word[length] ? word + length : *parser->next ? *parser->next++ : "";
    return **value || complain("'%s' needs a value", word);
}

static bool pass_on(Parser *parser, const char *word, const char *flag, StringList *flags)
{
    const char *value = NULL;
    if (!read_value(parser, word, 2, &value))
        return false;
    LIST_ADD(parser->arena, *flags, arena_format(parser->arena, "%.2s%s", flag, value));
    return true;
}

static bool set_mode(Options *options, Mode mode)
{
    if (options->mode != MODE_TRANSLATE && options->mode != mode && mode < MODE_HELP)
        return complain("give only one of -n, --exe and --run");
    options->mode = mode;
    return true;
}

static bool ignore_old_flag(Parser *parser, const char *word)
{
    int length = old_flag_length(word, *parser->next);
    if (length == 2)
        word = arena_format(parser->arena, "%s %s", word, *parser->next++);
    if (length > 0)
        LIST_ADD(parser->arena, parser->ignored, word);
    return length > 0;
}

/* The old compilers took several letters after one dash, as in -kty. */
static bool is_cluster(const char *word)
{
    size_t length = strlen(word + 1);
    return length > 1 && strspn(word + 1, "ANSbceknrstvxy") == length;
}

static bool read_option_with_value(Parser *parser, const char *word)
{
    Options *options = parser->options;
    if (has_prefix(word, "-o"))
        return read_value(parser, word, 2, &options->output);
    if (has_prefix(word, "-MF")) {
        options->writes_dependencies = true;
        return read_value(parser, word, 3, &options->dependency_file);
    }
    if (has_prefix(word, "-I") || has_prefix(word, "-D") || has_prefix(word, "-U"))
        return pass_on(parser, word, word, &options->preprocessor_flags);
    if (strcmp(word, "-i") == 0) /* Brook+'s */
        return pass_on(parser, word, "-I", &options->preprocessor_flags);
    if (has_prefix(word, "-l") || has_prefix(word, "-L"))
        return pass_on(parser, word, word, &options->linker_flags);
    if (has_prefix(word, "-std=") || has_prefix(word, "-m") || has_prefix(word, "-f") ||
        strcmp(word, "-pthread") == 0)
        parser->build_flag = word;
    else if (!has_prefix(word, "-O") && !has_prefix(word, "-g"))
        return complain("unknown option '%s'; see brcc --help", word);
    take_c_flags(parser->arena, (const char *[]){word, NULL}, options);
    return true;
}

static bool read_option(Parser *parser, const char *word)
{
    Options *options = parser->options;
    const struct {
        const char *name;
        bool *flag;
        Mode mode;
    } plain[] = {
        {"--header", .flag = &options->writes_header},
        {"-k", .flag = &options->keeps_opencl},
        {"-MD", .flag = &options->writes_dependencies},
        {"-Werror", .flag = &options->warnings_are_errors},
        {"-v", .flag = &options->is_verbose},
        {"--dump", .flag = &options->dumps},
        {"-n", .mode = MODE_CHECK},
        {"--exe", .mode = MODE_LINK},
        {"--run", .mode = MODE_RUN},
        {"--manifest", .mode = MODE_MANIFEST},
        {"-h", .mode = MODE_HELP},
        {"--help", .mode = MODE_HELP},
        {"--version", .mode = MODE_VERSION},
        {"--devices", .mode = MODE_DEVICES},
    };
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if (strcmp(word, plain[i].name) != 0)
            continue;
        if (plain[i].mode != MODE_TRANSLATE)
            return set_mode(options, plain[i].mode);
        *plain[i].flag = true;
        return true;
    }

    if (ignore_old_flag(parser, word))
        return true;
    if (is_cluster(word)) {
        bool is_sound = true;
        for (const char *letter = word + 1; *letter && is_sound; letter++)
            is_sound = read_option(parser, arena_format(parser->arena, "-%c", *letter));
        return is_sound;
    }
    return read_option_with_value(parser, word);
}

static void add_input(Parser *parser, const char *path)
{
    static const char *const suffixes[] = {".c", ".o", ".a", ".so", ".s", ".S"};
    bool is_brook = !strstr(path, ".so.") || has_suffix(path, ".br");
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        is_brook &= !has_suffix(path, suffixes[i]);
    StringList *inputs = is_brook ? &parser->options->sources : &parser->options->other_inputs;
    /* The C compiler would read options from a file whose name starts with '@'. */
    LIST_ADD(parser->arena, *inputs,
             path[0] == '@' ? arena_format(parser->arena, "./%s", path) : path);
}

static bool builds_program(const Options *options)
{
    return options->mode == MODE_LINK || options->mode == MODE_RUN;
}

static void optimise_by_default(Arena *arena, Options *options)
{
    StringList given = options->preprocessor_flags;
    options->preprocessor_flags = (StringList){0};
    LIST_ADD(arena, options->preprocessor_flags, "-O2");
    FOR_EACH (flag, given)
        LIST_ADD(arena, options->preprocessor_flags, *flag);
}

static bool check_combination(const Options *options)
{
    bool builds = builds_program(options);
    if (!builds && options->other_inputs.count > 0)
        return complain("'%s' is not a Brook file, so it needs --exe or --run",
                        options->other_inputs.items[0]);
    FOR_EACH (source, options->sources)
        if (builds && is_prototype_file(*source))
            return complain("'%s' becomes a header, so it takes no --exe or --run", *source);
    if (options->sources.count == 0 && options->mode != MODE_MANIFEST)
        return complain("no Brook file is given; see brcc --help");
    if (options->mode != MODE_RUN && options->program_arguments.count > 0)
        return complain("arguments after '--' need --run");
    if (options->mode == MODE_RUN && (options->output || options->writes_dependencies))
        return complain("--run leaves no program, so it takes no -o, -MD or -MF");
    if (options->mode == MODE_TRANSLATE && options->sources.count > 1 &&
        (options->output || options->dependency_file))
        return complain("-o and -MF name one file, but there are %d inputs",
                        options->sources.count);
    return true;
}

bool parse_options(Arena *arena, char **arguments, Options *options)
{
    Parser parser = {.arena = arena, .next = arguments, .options = options};
    while (*parser.next) {
        const char *word = *parser.next++;
        if (strcmp(word, "--") == 0) {
            for (; *parser.next; parser.next++)
                LIST_ADD(arena, options->program_arguments, *parser.next);
        } else if (strcmp(word, "--cflags") == 0) {
            parser.next += take_c_flags(arena, (const char *const *)parser.next, options);
        } else if (word[0] != '-') {
            add_input(&parser, word);
        } else if (!read_option(&parser, word)) {
            return false;
        } else if (options->mode >= MODE_HELP) {
            return true;
        }
    }
    FOR_EACH (flag, parser.ignored)
        if (options->is_verbose)
            fprintf(stderr, "brcc: note: '%s' has no meaning today, and is ignored\n", *flag);
    if (builds_program(options))
        optimise_by_default(arena, options);
    else if (parser.build_flag)
        return complain("'%s' is for the C compiler; put it after --cflags", parser.build_flag);
    return check_combination(options);
}

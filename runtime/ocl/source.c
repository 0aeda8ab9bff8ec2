/* Puts the text of a program together: support code, element function, glue and skeleton. */
#include "ocl/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char support_text[] = {
#include "ocl/support.inc"
};
static const unsigned char operands_text[] = {
#include "ocl/operands.inc"
};
static const unsigned char map_text[] = {
#include "ocl/map.inc"
};
static const unsigned char fold_text[] = {
#include "ocl/fold.inc"
};
static const unsigned char scan_text[] = {
#include "ocl/scan.inc"
};

static void print_element(FILE *text, const brt_kernel *kernel)
{
    fputs("#define BRT_SELF(name) brt_self_##name\n", text);
    for (const char *const *line = kernel->opencl; *line; line++) {
        size_t length = strlen(*line);
        fprintf(text, "%s%s", *line, length > 0 && (*line)[length - 1] == '\n' ? "" : "\n");
    }
}

static void print_glue(FILE *text, const brt_variant *variant)
{
#define NAME(kind) #kind,
    static const char *const kind_names[] = {BRT_KINDS(NAME)};
#undef NAME
    const char *index = variant->wide ? "ulong" : "uint";
    fprintf(text, "#define INDEX %s\n#define INDEX4 %s4\n", index, index);
    fprintf(text, "#define GROUP %zu\n#define BATCH %zu\n", variant->group, variant->batch);
    if (variant->skeleton == BRT_FOLD)
        fprintf(text, "#define PACK %zu\n#define COMMUTES %d\n", variant->pack,
                (variant->kernel->flags & BRT_KERNEL_COMMUTES) != 0);
    else
        fprintf(text, "#define GRID %d\n", variant->skeleton == BRT_MAP_GRID);
    fputs("#define PARAMETERS(X)", text);
    for (int i = 0; i < variant->kernel->parameter_count; i++)
        fprintf(text, " X(%s, %d)", kind_names[variant->kinds[i]], i);
    fputs("\n", text);
}

char *brt_ocl_source(const brt_variant *variant)
{
    char *source = NULL;
    size_t length;
    FILE *text = open_memstream(&source, &length);
    if (!text)
        return NULL;
    fwrite(support_text, 1, sizeof support_text, text);
    print_element(text, variant->kernel);
    print_glue(text, variant);
    fwrite(operands_text, 1, sizeof operands_text, text);
    if (variant->skeleton == BRT_FOLD)
        fwrite(fold_text, 1, sizeof fold_text, text);
    else if (variant->skeleton == BRT_SCAN)
        fwrite(scan_text, 1, sizeof scan_text, text);
    else
        fwrite(map_text, 1, sizeof map_text, text);
    bool failed = ferror(text);
    if (fclose(text) != 0 || failed) {
        free(source);
        return NULL;
    }
    return source;
}

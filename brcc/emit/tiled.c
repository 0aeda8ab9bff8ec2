#include "emit/tiled.h"

#include "emit/stages.h"

const char *routine_name(Routine routine)
{
    static const char *const names[] = {"pack_columns", "pack_rows", "pack_plane", "sweep",
                                        "measure"};
    return names[routine];
}

static CompiledKernel compile_map(const Pipeline *pipeline, const CompiledKernel *whole,
                                  const Kernel *plain, int index)
{
    if (!plain)
        return (CompiledKernel){0};
    stage(pipeline, "cutting out a map", plain);
    return (CompiledKernel){
        .name = arena_format(plain->arena, "0between%d_%s", index, whole->name),
        .whole_name = whole->name,
        .plain = plain,
        .simd = simd_form(pipeline, plain),
        .has_rows = true,
        .is_minor = true,
    };
}

static void compile_routines(const Pipeline *pipeline, const Nest *nest, TileShape shape, Isa isa,
                             const Kernel *routines[ROUTINE_COUNT])
{
    for (Routine routine = 0; routine < ROUTINE_COUNT; routine++) {
        if (routine <= ROUTINE_PACK_PLANE && !nest->packs[routine])
            continue;
        const char *step = arena_format(nest->kernel->arena, "building %s for %s",
                                        routine_name(routine), isa_name(isa));
        routines[routine] = stage(pipeline, step, build_routine(nest, shape, routine));
    }
}

const CompiledTiles *compile_tiles(const Pipeline *pipeline, const CompiledKernel *whole)
{
    const Tiling *tiling = &whole->tiling;
    CompiledTiles *tiles = NEW(whole->plain->arena, CompiledTiles);
    for (Isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++)
        tiles->shapes[isa] =
            choose_tile_shape(tiling, cpu_dialect(isa)->lanes, isa == ISA_AVX512 ? 32 : 16);
    tiles->nests = NEW_ARRAY(whole->plain->arena, CompiledNest, tiling->nests.count);
    for (int i = 0; i < tiling->nests.count; i++) {
        const Nest *nest = &tiling->nests.items[i];
        tiles->nests[i].before = compile_map(pipeline, whole, nest->before, i);
        stage(pipeline, "cutting out a nest", nest->kernel);
        for (Isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++)
            compile_routines(pipeline, nest, tiles->shapes[isa], isa,
                             tiles->nests[i].routines[isa]);
    }
    tiles->after =
        compile_map(pipeline, whole, LIST_LAST(tiling->nests).after, tiling->nests.count);
    return tiles;
}

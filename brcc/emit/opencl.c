/* The file of `brcc -k`: each kernel as the runtime would print it for a small launch of any rank,
 * without resized inputs. */
#include "print/opencl.h"
#include "emit/forms.h"
#include "schedule/whole.h"

enum { GROUP_SIZE = 64 };

static const char preface[] =
    "/* Written by brcc. Each kernel takes a buffer for each stream that it touches, and a struct\n"
    " * of numbers: a stream's corner in bytes, its pitches in elements, and the range of "
    "positions.\n"
    " * It is launched in one dimension, with an item for each position, rounded up to groups. "
    "*/\n\n";

static bool knows_no_resizing(void *context, const Instr *number, uint64_t *bits)
{
    (void)context;
    *bits = 1;
    return number->op == OP_NUMERATOR || number->op == OP_DENOMINATOR;
}

static void emit_plain_kernel(Text *out, const CompiledKernel *compiled)
{
    const Kernel *element = compiled->plain;
    Whole whole = start_whole(element, IR_I32, knows_no_resizing, NULL);
    schedule_plainly(&whole, unroll(element), GROUP_SIZE);
    remove_dead_code(whole.builder.kernel);
    const Kernel *kernel = flatten_indices(whole.builder.kernel);

    text_format(out, "\n/* %s:", element->name);
    for (int slot = 0; slot < element->parameters.count; slot++)
        text_format(out, "\n * %d: %s %s", slot, ir_role_name(element->parameters.items[slot].role),
                    element->parameters.items[slot].name);
    text_add(out, " */\n");
    Signature signature = find_signature(kernel, SIZE_MAX, false);
    print_opencl_kernel(out, kernel, &signature,
                        arena_format(out->arena, "brt_kernel_%s", compiled->name));
}

void emit_opencl_file(Text *out, CompiledKernels kernels)
{
    bool has_atomics = false;
    FOR_EACH (kernel, kernels)
        has_atomics |= !is_probe(kernel->variant) && ir_uses_atomics(kernel->plain);
    text_add(out, preface);
    print_opencl_support(out, has_atomics);
    FOR_EACH (kernel, kernels)
        if (!is_probe(kernel->variant) && kernel->variant != VARIANT_UNSHARED &&
            kernel->variant != VARIANT_GUARDED && kernel->variant != VARIANT_STAGER)
            emit_plain_kernel(out, kernel);
}

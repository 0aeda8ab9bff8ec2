/* The Brook runtime. This header includes none of the C library, so that it neither undoes a
 * feature macro nor claims a name of the program that includes it. */
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

/* The compiler then names the program's line first in its messages, and not this header
 * or the private ones. */
#pragma GCC system_header

#include <brook/private/macros.h>
#include <brook/vectors.h>

/* A counted handle. It is no address, and using one that has been released is an error. */
typedef struct brt_stream_handle *brt_stream;

typedef enum brt_scalar {
    BRT_STRUCT,
    BRT_BOOL,
    BRT_CHAR,
    BRT_UCHAR,
    BRT_SHORT,
    BRT_USHORT,
    BRT_INT,
    BRT_UINT,
    BRT_LONG,
    BRT_ULONG,
    BRT_FIXED,
    BRT_SHORTFIXED,
    BRT_FLOAT,
    BRT_DOUBLE,
} brt_scalar;

/* Element types match when their scalars and sizes do, and the leaves of structs where known. */
typedef struct brt_type {
    brt_scalar scalar;
    unsigned size;
} brt_type;

/* The place that an error message names. A null file stands for an unknown one. */
typedef struct brt_site {
    const char *file;
    int line;
} brt_site;

#ifdef __cplusplus
#define BRT_TYPE_OF(T) (::brook::detail::type_of<T>())
#define BRT_HERE (brt_site{__FILE__, __LINE__})
#else
#define BRT_TYPE_OF(T) ((brt_type){BRT_SCALAR_OF(T), sizeof(T)})
#define BRT_HERE ((brt_site){__FILE__, __LINE__})
#endif

/* A kernel as a value. BRT_KERNEL needs the kernel's declaration, or its generated header. */
typedef struct brt_kernel brt_kernel;
#define BRT_KERNEL(name) BRT_PASTE(brt_describe_, name)()

#include <brook/private/facts.h>

/* These return a new count, or NULL after an error. Extents are slowest first, as declared. The
 * name is for messages, and must outlive the stream. */
BRT_API brt_stream brt_declare(brt_site, const char *name, brt_type, int rank,
                               const long long *extents);
/* The bounds are one element each. */
BRT_API brt_stream brt_declare_iterator(brt_site, const char *name, brt_type, int rank,
                                        const long long *extents, const void *low,
                                        const void *high);
/* On the CPU only: the stream's elements are `memory` itself, which must outlive it. */
BRT_API brt_stream brt_wrap(brt_site, const char *name, brt_type, int rank,
                            const long long *extents, void *memory);
/* The numbers are the low corner and then the high one, which is excluded; each is x first. */
BRT_API brt_stream brt_view(brt_site, brt_stream, int count, const long long *corners);

#define streamCreate(T, ...)                                                                       \
    brt_lay_out(BRT_HERE,                                                                          \
                brt_declare(BRT_HERE, BRT_PLACE, BRT_TYPE_OF(T), BRT_NUMBERS(__VA_ARGS__)),        \
                BRT_LAYOUT_OF(T))
#define streamIterator(T, low, high, ...)                                                          \
    brt_declare_iterator(BRT_HERE, BRT_PLACE, BRT_TYPE_OF(T), BRT_NUMBERS(__VA_ARGS__),            \
                         BRT_VALUE(T, low), BRT_VALUE(T, high))
#define streamWrap(T, memory, ...)                                                                 \
    brt_wrap_checked(BRT_HERE, BRT_PLACE, BRT_TYPE_OF(T), BRT_LAYOUT_OF(T),                        \
                     BRT_NUMBERS(__VA_ARGS__), memory, BRT_OBJECT_AT(memory))
#define streamDomain(stream, ...) brt_view(BRT_HERE, stream, BRT_NUMBERS(__VA_ARGS__))

BRT_API brt_stream brt_retain(brt_stream);
BRT_API void brt_release(brt_stream);
BRT_API brt_stream brt_retain_at(brt_site, brt_stream);
BRT_API void brt_release_at(brt_site, brt_stream);

#define brt_retain(...) brt_retain_at(BRT_HERE, __VA_ARGS__)
#define brt_release(...) brt_release_at(BRT_HERE, __VA_ARGS__)

BRT_API void brt_read(brt_site, brt_stream, const void *);
BRT_API void brt_write(brt_site, brt_stream, void *);
BRT_API void brt_copy(brt_site, brt_stream target, brt_stream source);
/* The value has the type given, and is converted to the stream's as in a kernel. */
BRT_API void brt_fill(brt_site, brt_stream, brt_type, const void *value);
BRT_API void brt_scan_inclusive(brt_site, brt_stream target, brt_stream source, const brt_kernel *);
BRT_API void brt_scan_exclusive(brt_site, brt_stream target, brt_stream source, const brt_kernel *,
                                brt_type, const void *first);
BRT_API void brt_sort(brt_site, brt_stream keys);
BRT_API void brt_sort_by(brt_site, brt_stream keys, brt_stream values);
BRT_API void brt_swap(brt_stream *, brt_stream *);
BRT_API float4 brt_size(brt_site, brt_stream);
BRT_API long long brt_extent(brt_site, brt_stream, int);
BRT_API long long brt_count(brt_site, brt_stream);
BRT_API long long brt_pushed(brt_site, brt_stream);
BRT_API void brt_print(brt_site, brt_stream);
BRT_API void brt_gather_op(brt_site, brt_stream target, brt_stream indices, brt_stream source,
                           const brt_kernel *);
BRT_API void brt_scatter_op(brt_site, brt_stream target, brt_stream indices, brt_stream source,
                            const brt_kernel *);

#define streamRead(stream, source) brt_read_checked(BRT_HERE, stream, source, BRT_OBJECT_AT(source))
#define streamWrite(stream, target)                                                                \
    brt_write_checked(BRT_HERE, stream, target, BRT_OBJECT_AT(target))
#define streamCopy(target, source) brt_copy(BRT_HERE, target, source)
#define streamFill(stream, ...) brt_fill_checked(BRT_HERE, stream, BRT_TYPED((__VA_ARGS__)))
#define streamScan(target, source, reduction)                                                      \
    brt_scan_inclusive(BRT_HERE, target, source, BRT_KERNEL(reduction))
#define streamScanExclusive(target, source, reduction, ...)                                        \
    brt_scan_exclusive_checked(BRT_HERE, target, source, BRT_KERNEL(reduction),                    \
                               BRT_TYPED((__VA_ARGS__)))
#define streamSort(keys) brt_sort(BRT_HERE, keys)
#define streamSortBy(keys, values) brt_sort_by(BRT_HERE, keys, values)
#define streamSwap(a, b) brt_swap(&(a), &(b))
#define streamSize(stream) brt_size(BRT_HERE, stream)
#define streamExtent(stream, dimension) brt_extent(BRT_HERE, stream, dimension)
#define streamCount(stream) brt_count(BRT_HERE, stream)
#define streamPushed(stream) brt_pushed(BRT_HERE, stream)
#define streamPrint(...) brt_print(BRT_HERE, BRT_FIRST(__VA_ARGS__, ignored))
#define streamGatherOp(target, indices, source, reduction)                                         \
    brt_gather_op(BRT_HERE, target, indices, source, BRT_KERNEL(reduction))
#define streamScatterOp(target, indices, source, reduction)                                        \
    brt_scatter_op(BRT_HERE, target, indices, source, BRT_KERNEL(reduction))

/* The positions that this thread's next call of the kernel runs, x first. */
BRT_API void brt_domain_offset(const brt_kernel *, uint4);
BRT_API void brt_domain_size(const brt_kernel *, uint4);

/* Returns when every call so far has run. */
BRT_API void brt_finish(void);

/* With a handler, a run-time error calls it and the program goes on. NULL restores the default:
 * the message goes to stderr and the program exits with status 1. */
typedef void (*brt_error_handler)(const char *message);
BRT_API void brt_set_error_handler(brt_error_handler);

#endif

/* In Brook+ this was the C++ header, and it opened the namespace. */
#if defined __cplusplus && !defined BRT_C_API_ONLY
#include <brook/brook.hpp>
using namespace brook::plus;
#endif

/* The Brook runtime. This header includes none of the C library, so that it neither undoes a
 * feature macro nor claims a name of the program that includes it. */
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

#include <brook/vectors.h>

#define BRT_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* A counted handle. */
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

/* Element types match when their scalars and sizes do. */
typedef struct brt_type {
    brt_scalar scalar;
    unsigned size;
} brt_type;

/* The place that an error message names. A null file stands for an unknown one. */
typedef struct brt_site {
    const char *file;
    int line;
} brt_site;

#define BRT_HERE ((brt_site){__FILE__, __LINE__})

BRT_API brt_stream brt_retain(brt_stream);
BRT_API void brt_release(brt_stream);

BRT_API void brt_read(brt_site, brt_stream, const void *);
BRT_API void brt_write(brt_site, brt_stream, void *);
BRT_API void brt_swap(brt_stream *, brt_stream *);
BRT_API float4 brt_size(brt_site, brt_stream);
BRT_API long long brt_extent(brt_site, brt_stream, int);
BRT_API long long brt_count(brt_site, brt_stream);

#define streamRead(stream, source) brt_read(BRT_HERE, stream, source)
#define streamWrite(stream, target) brt_write(BRT_HERE, stream, target)
#define streamSwap(a, b) brt_swap(&(a), &(b))
#define streamSize(stream) brt_size(BRT_HERE, stream)
#define streamExtent(stream, dimension) brt_extent(BRT_HERE, stream, dimension)
#define streamCount(stream) brt_count(BRT_HERE, stream)

/* Returns when every call so far has run. */
BRT_API void brt_finish(void);

/* With a handler, a run-time error calls it and the program goes on. NULL restores the default:
 * the message goes to stderr and the program exits with status 1. */
typedef void (*brt_error_handler)(const char *message);
BRT_API void brt_set_error_handler(brt_error_handler);

#ifdef __cplusplus
}
#endif

#endif

/* A vout above rank 1 ends in spare elements, its padding. Its storage counts them, and so does
 * that of whatever is computed from it element by element. */
#ifndef BROOK_CORE_PADDING_H
#define BROOK_CORE_PADDING_H

#include "core/request.h"

/* A part of a stream has none. */
static inline size_t brt_padding_of(brt_window *stream)
{
    return brt_stream_is_whole(stream) ? stream->storage->padding : 0;
}

/* The last positions of a checked call at which an input holds padding. */
size_t brt_padding_of_launch(const brt_request *, int shaper);
/* For a write to the stream. If that can reach the padding, every element is data again. */
void brt_cover_padding(brt_window *);
/* For a call that has succeeded. */
void brt_pass_on_padding(const brt_request *, size_t padding);

/* The boxes that make up the first `count` positions of a shape. Returns their number. */
int brt_leading_boxes(brt_box boxes[BRT_RANK], const size_t extent[BRT_RANK], size_t count);

/* So many elements of a whole stream, as one row. It holds no count on the storage. */
static inline brt_window brt_row_of(brt_window *stream, size_t first, size_t count)
{
    return (brt_window){
        .storage = stream->storage, .box = {{first}, {count, 1, 1, 1}}, .leaves = stream->leaves};
}

#endif

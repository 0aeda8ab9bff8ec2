/* Reads and writes PNG files; link with -lpng. A pixel is a fixed4, which a kernel sees as red,
 * green, blue and opacity from 0 to 1. Row 0 is at the top. An error ends the program. */
#ifndef PICTURE_H
#define PICTURE_H

#include "sample.h"

#include <png.h>

enum { MOST_PIXELS = 1 << 28 };

typedef struct Picture {
    int width, height;
    fixed4 *pixels; /* to be freed */
} Picture;

static inline void on_read_error(png_structp png, const char *message)
{
    bool is_cut = strcmp(message, "Read Error") == 0;
    quit(STATUS_FAILED, "cannot read %s: %s", (const char *)png_get_error_ptr(png),
         is_cut ? "the file ends early" : message);
}

static inline void on_write_error(png_structp png, const char *message)
{
    quit(STATUS_FAILED, "cannot write %s: %s", (const char *)png_get_error_ptr(png),
         errno ? strerror(errno) : message);
}

/* libpng warns of faults in colour profiles and text, which the samples do not use. */
static inline void ignore_warning(png_structp png, const char *message)
{
    (void)png, (void)message;
}

/* Takes any colour type and depth. */
static inline Picture read_picture(const char *path)
{
    png_byte signature[8] = {0};
    FILE *file = fopen(path, "rb");
    if (!file || (fread(signature, sizeof signature, 1, file) == 0 && ferror(file)))
        quit(STATUS_FAILED, "cannot read %s: %s", path, strerror(errno));
    if (png_sig_cmp(signature, 0, sizeof signature) != 0)
        quit(STATUS_FAILED, "cannot read %s: it is not a PNG file", path);

    png_structp png = obtained(
        png_create_read_struct(PNG_LIBPNG_VER_STRING, (void *)path, on_read_error, ignore_warning));
    png_infop info = obtained(png_create_info_struct(png));
    png_init_io(png, file);
    png_set_sig_bytes(png, sizeof signature);
    png_read_info(png, info);
    Picture picture = {(int)png_get_image_width(png, info), (int)png_get_image_height(png, info),
                       NULL};
    size_t count = (size_t)picture.width * picture.height;
    if (count > MOST_PIXELS)
        quit(STATUS_FAILED, "cannot read %s: %d x %d pixels are too many", path, picture.width,
             picture.height);

    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    picture.pixels = NEW(fixed4, count);
    while (passes-- > 0)
        for (size_t first = 0; first < count; first += picture.width)
            png_read_row(png, (png_bytep)&picture.pixels[first], NULL);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return picture;
}

/* Writes a `fixed4 image<height, width>`, without its opacity. */
static inline void write_picture(const char *path, brt_stream image)
{
    size_t width = streamExtent(image, 0), height = streamExtent(image, 1);
    fixed4 *pixels = NEW(fixed4, width * height);
    streamWrite(image, pixels);

    FILE *file = fopen(path, "wb");
    if (!file)
        quit(STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
    errno = 0;
    png_structp png = obtained(png_create_write_struct(PNG_LIBPNG_VER_STRING, (void *)path,
                                                       on_write_error, ignore_warning));
    png_infop info = obtained(png_create_info_struct(png));
    png_init_io(png, file);
    png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (size_t y = 0; y < height; y++)
        png_write_row(png, (png_const_bytep)&pixels[y * width]);
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    free(pixels);
    if (fclose(file) != 0)
        quit(STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
    printf("wrote %s, %zu x %zu\n", path, width, height);
}

#endif

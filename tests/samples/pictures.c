/* Without arguments: writes each kind of PNG file, and checks what the samples read from it.
 * Else reads the first argument, and checks that a copy in the second reads the same. */
#include "expect.h"
#include "support/picture.h"

enum { WIDTH = 11, HEIGHT = 9, COUNT = WIDTH * HEIGHT };

typedef struct Kind {
    int type, depth, channels;
    bool is_interlaced, has_transparent_zero;
} Kind;

static int stored(Kind kind, int pixel, int channel)
{
    return pixel * (3 + 2 * channel) * 1237 % (1 << kind.depth);
}

static png_color palette_entry(int index)
{
    return (png_color){index, 255 - index, index / 2};
}

static int wanted(Kind kind, int pixel, int channel)
{
    bool has_alpha = kind.type & PNG_COLOR_MASK_ALPHA, is_zero = true;
    for (int c = 0; c < kind.channels; c++)
        is_zero &= stored(kind, pixel, c) == 0;
    if (channel == 3 && !has_alpha)
        return kind.has_transparent_zero && is_zero ? 0 : 255;
    if (kind.type == PNG_COLOR_TYPE_PALETTE) {
        png_color entry = palette_entry(stored(kind, pixel, 0));
        return (int[]){entry.red, entry.green, entry.blue}[channel];
    }
    if (kind.channels < 3)
        channel = channel == 3;
    return (int)(stored(kind, pixel, channel) * 255.0 / ((1 << kind.depth) - 1) + 0.5);
}

static void write_kind(const char *path, Kind kind)
{
    png_byte bytes[HEIGHT][8 * WIDTH], *rows[HEIGHT];
    for (int y = 0; y < HEIGHT; y++) {
        png_byte *next = rows[y] = bytes[y];
        for (int i = 0; i < WIDTH * kind.channels; i++) {
            int value = stored(kind, y * WIDTH + i / kind.channels, i % kind.channels);
            if (kind.depth == 16)
                *next++ = value >> 8;
            *next++ = value & 255;
        }
    }
    png_color palette[256];
    for (int i = 0; i < 256; i++)
        palette[i] = palette_entry(i);

    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, WIDTH, HEIGHT, kind.depth, kind.type, kind.is_interlaced, 0, 0);
    if (kind.type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, 1 << kind.depth);
    if (kind.has_transparent_zero)
        png_set_tRNS(png, info, &(png_byte){0}, 1, &(png_color_16){0});
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_PACKING, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void test_type(int type, int channels, int least_depth, int most_depth)
{
    for (int depth = least_depth; depth <= most_depth; depth *= 2)
        for (int flags = 0; flags < (type & PNG_COLOR_MASK_ALPHA ? 2 : 4); flags++) {
            Kind kind = {type, depth, channels, flags & 1, flags & 2};
            write_kind("kind.png", kind);
            Picture picture = read_picture("kind.png");
            EXPECT(picture.width == WIDTH && picture.height == HEIGHT);
            const png_byte *bytes = (const png_byte *)picture.pixels;
            EXPECT_EACH(i, 4 * COUNT, bytes[i], wanted(kind, i / 4, i % 4));
            free(picture.pixels);
        }
}

static void test_copy(Picture picture, const char *path)
{
    brt_stream image = streamCreate(fixed4, picture.height, picture.width);
    streamRead(image, picture.pixels);
    write_picture(path, image);
    brt_release(image);
    Picture copy = read_picture(path);
    const png_byte *before = (png_byte *)picture.pixels, *after = (png_byte *)copy.pixels;
    EXPECT(copy.width == picture.width && copy.height == picture.height);
    EXPECT_EACH(i, 4 * copy.width * copy.height, after[i], i % 4 < 3 ? before[i] : 255);
    free(copy.pixels);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        Picture picture = read_picture(argv[1]);
        if (argc > 2)
            test_copy(picture, argv[2]);
        free(picture.pixels);
    } else {
        test_type(PNG_COLOR_TYPE_GRAY, 1, 1, 16);
        test_type(PNG_COLOR_TYPE_PALETTE, 1, 1, 8);
        test_type(PNG_COLOR_TYPE_GRAY_ALPHA, 2, 8, 16);
        test_type(PNG_COLOR_TYPE_RGB, 3, 8, 16);
        test_type(PNG_COLOR_TYPE_RGB_ALPHA, 4, 8, 16);
    }
    return expect_status();
}

/* A plain C program makes streams and calls kernels through their generated header. */
#include "c_api.h"
#include "expect.h"

#include <sys/mman.h>
#include <unistd.h>

static void check_streams(void)
{
    int rows = 2;
    brt_stream x = streamCreate(float, rows++, 3), o = streamCreate(float, 2, 3);
    EXPECT(rows == 3 && streamExtent(x, 0) == 3 && streamExtent(x, 1) == 2);
    FILL(x, float, 1, 2, 3, 4, 5, 6);
    axpy(2, x, o, o);
    EXPECT_STREAM(o, float, 2, 4, 6, 8, 10, 12);

    brt_stream right = streamDomain(o, 1, 0, 3, 2);
    brt_release(o);
    float total;
    sum(right, total);
    EXPECT_EQUAL(total, 32);

    brt_domain_offset(BRT_KERNEL(axpy), (uint4){0, 1, 0, 0});
    axpy(1, x, x, x);
    EXPECT_STREAM(x, float, 1, 2, 3, 8, 10, 12);

    brt_stream kept = streamCreate(float, 0);
    above(x, 9, kept);
    EXPECT(streamCount(kept) == 2);
    EXPECT_STREAM(kept, float, 10, 12);
    brt_stream depths = streamCreate(float, 2);
    FILL(depths, float, 1, -1);
    streamSortBy(depths, kept);
    EXPECT_STREAM(kept, float, 12, 10);
    brt_release(depths);

    streamFill(right, 2);
    streamScanExclusive(right, right, sum, 1);
    streamScan(x, x, sum);
    o = streamDomain(x, 0, 0, 2, 2);
    streamCopy(o, right);
    EXPECT_STREAM(x, float, 1, 3, 6, 1, 3, 30);
    brt_release(o);
    brt_release(kept);
    brt_release(right);
    brt_release(x);
}

static void check_iterator(void)
{
    float2 low = {0, 10}, high = {4, 30};
    brt_stream at = streamIterator(float2, low, high, 2, 2), points = streamCreate(Point, 2, 2);
    int weights[] = {7, 9};
    weigh(at, weights, points);
    Point got[4];
    streamWrite(points, got);
    EXPECT(got[1].at.x == 2 && got[1].at.y == 10 && got[1].weight == 7);
    EXPECT(got[2].at.x == 0 && got[2].at.y == 20 && got[2].weight == 9);
    brt_release(at);
    brt_release(points);
}

/* The memory is not aligned for vectors, and ends where its mapping does. */
static void check_overlapping_wraps(void)
{
    float memory[5] = {1, 2, 3, 4, 5};
    brt_stream low = streamWrap(float, memory, 4), high = streamWrap(float, memory + 1, 4);
    brt_stream same = streamWrap(float, memory, 4);
    reverse(low, 3, high);
    EXPECT_EACH(i, 5, memory[i], ((float[]){1, 4, 3, 2, 1})[i]);
    axpy(1, low, low, high);
    EXPECT_EACH(i, 5, memory[i], ((float[]){1, 2, 8, 6, 4})[i]);
    streamCopy(high, low);
    reverse(low, 3, same);
    EXPECT_EACH(i, 5, memory[i], ((float[]){8, 2, 1, 1, 6})[i]);
    streamRead(low, memory);
    streamRead(high, memory);
    EXPECT_ERROR_WITH("the array overlaps the memory that the stream wraps");
    brt_release(low);
    brt_release(high);
    brt_release(same);
}

static void check_wrapped(int n)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = (n * sizeof(float) / page + 1) * page;
    char *mapping =
        mmap(NULL, bytes + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(mapping != MAP_FAILED && mprotect(mapping + bytes, page, PROT_NONE) == 0);
    float *memory = (float *)(mapping + bytes) - n;
    for (int i = 0; i < n; i++)
        memory[i] = i % 1000;

    brt_stream wrapped = streamWrap(float, memory, n), own = streamCreate(float, n);
    axpy(1, wrapped, wrapped, own);
    /* The call has read the memory by now, and the next one sees the change. */
    for (int i = 0; i < n; i++)
        memory[i] = 1;
    axpy(3, wrapped, own, wrapped);
    EXPECT_EACH(i, n, memory[i], 3 + 2 * (i % 1000));
    reverse(wrapped, n - 1, wrapped);
    brt_release(wrapped);
    EXPECT_EACH(i, n, memory[n - 1 - i], 3 + 2 * (i % 1000));
    brt_release(own);
    munmap(mapping, bytes + page);
}

int main(void)
{
    check_streams();
    check_iterator();

    expect_errors();
    float memory[4] = {0};
    brt_stream wrapped = streamWrap(float, memory, 4), plain = streamCreate(float, 4);
    if (wrapped) {
        FOR_AWKWARD_LENGTHS(n)
        check_wrapped(n);
        check_overlapping_wraps();
        above(plain, -1, wrapped);
        EXPECT_ERROR_WITH("shares its memory with the program");
        EXPECT(!streamWrap(float, NULL, 4));
        EXPECT_ERROR_WITH("the pointer is null");
    } else {
        EXPECT(strcmp(getenv("BRT_RUNTIME"), "ocl") == 0);
        EXPECT_ERROR_WITH("only the cpu runtime can wrap host memory");
    }
    EXPECT(!streamDomain(plain, 0, 1, 2));
    EXPECT_ERROR("streamDomain: 3 numbers cannot be two corners");
    EXPECT(!streamCreate(float, 1, 1, 1, 1, 1));
    EXPECT_ERROR_WITH("its rank is 5");
    brt_release(wrapped);
    brt_release(plain);
    return expect_status();
}

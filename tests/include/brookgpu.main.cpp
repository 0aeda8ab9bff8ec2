// BrookGPU's C++ interface, and the C API as C++ sees it.
#include <ios>

// Programs open this namespace ahead of our headers, though it has a `fixed` too.
using namespace std;

#include "brookgpu.h"
#include "expect.h"

#include <string>
#include <vector>

using namespace brook;

template <class Factor>
constexpr auto scales_by(int) -> decltype(scale(stream(), std::declval<Factor>(), stream()), true)
{
    return true;
}

template <class Factor> constexpr bool scales_by(...)
{
    return false;
}

static_assert(scales_by<float2>(0) && !scales_by<float>(0) && !scales_by<int>(0),
              "a number would fill one lane");

static void check_handles()
{
    const float2 values[] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
    stream a = stream::create<float2>(2, 2), empty;
    a.read(values);
    std::vector<stream> copies(3, a);
    scale(a.domain(int2(1, 0), int2(2, 2)), float2(10, 100),
          copies[2].domain(int2(0, 0), int2(1, 2)));
    EXPECT_STREAM(a, float, 30, 400, 3, 4, 70, 800, 7, 8);

    float2 total, got[2];
    sum(a, total);
    EXPECT(total.x == 110 && total.y == 1212);
    stream rows = stream::create<float2>(2, 1);
    sum(a, rows);
    streamSwap(rows, empty);
    empty.write(got);
    EXPECT(!rows && got[0].x == 33 && got[1].y == 808);

    stream line = stream::create<float2>(4);
    streamRead(line, values);
    line = line.domain(1, 3);
    EXPECT_STREAM(line, float, 3, 4, 5, 6);
    streamFill(empty, 7.0L);
    streamCopy(empty.domain(int2(0, 1), int2(1, 2)), line.domain(0, 1));
    EXPECT_STREAM(empty, float, 7, 7, 3, 4);
    stream depths = stream::create<float>(3), names = stream::create<unsigned>(3);
    const float unsorted[] = {2, -1, 0};
    const unsigned listed[] = {7, 9, 8};
    depths.read(unsorted);
    names.read(listed);
    streamSortBy(depths, names);
    EXPECT_STREAM(names, unsigned, 9, 8, 7);
    streamSort(names.domain(0, 2));
    EXPECT_STREAM(names, unsigned, 8, 9, 7);
    streamScan(line, line, sum);
    EXPECT_STREAM(line, float, 3, 4, 8, 10);
    streamScanExclusive(line, line, sum, float2(1, 2));
    EXPECT_STREAM(line, float, 1, 2, 4, 6);
    EXPECT_EQUAL(streamSize(stream::create<int>(2, 3, 4)).z, 2);
    EXPECT_EQUAL(streamSize(stream::create<int>(2, 3, 4, 5)).x, 5);
}

static void check_iterators()
{
    iter old(__BRTFLOAT2, 2, 2, -1, 1.0f, 1.0f, -1.0f, -3.0f, -1);
    stream rays = stream::create<Ray>(2, 2);
    aim(old, Ray{{0, 0, 5}, 6}, rays);
    EXPECT_STREAM(rays, float, 1, 1, 5, 6, 0, 1, 5, 6, 1, -1, 5, 6, 0, -1, 5, 6);

    stream steps(streamIterator(float2, float2(0, 0), float2(2, 4), 2)), o(streamCreate(float2, 2));
    scale(steps, {3, 3}, o);
    stream index(streamCreate(int, 2));
    const int ones[] = {1, 1};
    index.read(ones);
    streamScatterOp(o, index, steps, sum);
    EXPECT_STREAM(o, float, 1, 2, 4, 8);
}

struct Reversed {
    int length;
    float3 from;
};

struct Flat {
    float lanes[4];
};

struct Opaque {
    Opaque() = default;
    explicit Opaque(int)
    {
    }
    float lanes[4];
};

template <class T> static void aim_into()
{
    aim(iter(__BRTFLOAT2, 1, 1, -1, 0, 0, 1, 1, -1), Ray{{0, 0, 5}, 6}, stream::create<T>(1, 1));
}

static void check_types()
{
    aim_into<Flat>();
    aim_into<Opaque>();
    aim_into<Reversed>();
    EXPECT_ERROR_WITH("holds a struct with int at byte 0, but must hold a struct with float at");
    stream rays(streamCreate(Ray, 2)), pairs = stream::create<float2>(3);
    streamFill(rays, Flat{{1, 2, 3, 4}});
    streamFill(rays, Reversed{});
    EXPECT_ERROR_WITH("the value is a struct with int at byte 0");
    EXPECT_STREAM(rays, float, 1, 2, 3, 4, 1, 2, 3, 4);

    double doubles[3][2] = {};
    float five[5] = {};
    pairs.read(doubles);
    EXPECT_ERROR_WITH("the pointer is to double, but the stream holds float2");
    pairs.write(std::vector<int2>(3).data());
    EXPECT_ERROR_WITH("the pointer is to int");
#ifdef __OPTIMIZE__ // Only then does the compiler follow an array into a method.
    pairs.write(five);
    EXPECT_ERROR_WITH("there are only 20");
#endif
    streamRead(pairs, five);
    EXPECT_ERROR_WITH("there are only 20");
    streamRead(pairs, rays);
    EXPECT_ERROR_WITH("use streamCopy");
    EXPECT(!streamWrap(float, doubles, 2));
    EXPECT_ERROR_WITH("the pointer is to double");
    pairs.read(static_cast<void *>(doubles));
}

static void check_errors()
{
    stream wrong = stream::create<int>(3);
    sum(wrong, wrong);
    EXPECT_ERROR("kernel 'sum': input 'a' (stream 'unnamed' <3>) holds int, but must hold float2");
    stream::create<float>(-1);
    EXPECT_ERROR("stream 'unnamed': extent -1 is negative");
    wrong.domain(0, int2(1, 1));
    EXPECT_ERROR("domain: its corners differ in rank");
    iter short_list(__BRTFLOAT2, 4, -1, 0.0f, 1.0f, -1);
    EXPECT_ERROR_WITH("iter: it takes 1 to 4 extents");
}

int main()
{
    // The program's choice holds, whatever the environment says by then.
    std::string runtime = getenv("BRT_RUNTIME");
    setenv("BRT_RUNTIME", "neither", 1);
    initialize(runtime.c_str());
    initialize(runtime.c_str(), NULL);
    EXPECT(runtime == getDevices("cal", NULL)->getType());
    expect_errors();
    initialize(runtime == "cpu" ? "ocl" : "cpu");
    EXPECT_ERROR(("initialize: the runtime has already started on " + runtime).c_str());

    check_handles();
    check_iterators();
    check_errors();
    check_types();
    finalize();
    return expect_status();
}

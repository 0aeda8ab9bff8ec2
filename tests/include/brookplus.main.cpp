// Brook+'s C++ interface, under its own header names.
#include "brookplus.h"
#include "brook/Device.h"
#include "brook/ErrorCodes.h"
#include "brook/Stream.h"
#include "brook/VectorDataType.h"
#include "brook/brook.h"
#include "expect.h"

#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static unsigned wide[] = {3, 2}, other[] = {5};
static const int numbers[] = {1, 2, 3, 4, 5, 6};

template <class... Arguments>
constexpr auto can_add(int) -> decltype(add(std::declval<Arguments>()...), true)
{
    return true;
}

template <class... Arguments> constexpr bool can_add(...)
{
    return false;
}

static_assert(can_add<Stream<int>, brook::stream, brt_stream>(0), "");
static_assert(!can_add<Stream<float>, Stream<int>, Stream<int>>(0), "the element type is wrong");
static_assert(!can_add<int, Stream<int>, Stream<int>>(0), "a number is no stream");
static_assert(!can_add<Stream<int>, Stream<int>>(0), "an argument is missing");

static void check_streams()
{
    Stream<int> a(2, wide), o(2, wide, "cal");
    EXPECT(streamExtent(a, 0) == 3 && streamExtent(a, 1) == 2);
    a.read(numbers, "nocopy");
    unsigned low[] = {1, 0}, high[] = {3, 1};
    add(a.domain(low, high), a.domain(int2(0, 1), int2(2, 2)), o.domain(low, high));
    int got[6];
    o.write(got, "async");
    EXPECT(o.isSync() && got[0] == 0 && got[1] == 6 && got[2] == 8 && got[3] == 0);

    o.assign(a);
    o.domain(int2(1, 0), int2(3, 2)).assign(o.domain(int2(0, 0), int2(2, 2)));
    streamSwap(a, o);
    EXPECT_STREAM(a, int, 1, 1, 2, 4, 4, 5);
    EXPECT_STREAM(o, int, 1, 2, 3, 4, 5, 6);
    Stream<int> copy(2, wide);
    streamCopy(copy, a);
    streamFill(copy.domain(int2(0, 0), int2(3, 1)), 2.5);
    EXPECT_STREAM(copy, int, 2, 2, 2, 4, 4, 5);
    EXPECT(a.error() == BR_NO_ERROR && o.error() == BR_NO_ERROR && !*o.errorLog());

    Stream<Parity> parity(2, wide);
    Stream<Slope> slope(2, wide);
    classify(o, parity, slope);
    EXPECT_STREAM(parity, Parity, ODD, EVEN, ODD, EVEN, ODD, EVEN);
    EXPECT_STREAM(slope, Slope, DOWN, DOWN, UP, UP, UP, UP);

    const long long large[] = {1ll << 40, 2, 3, 4, 5};
    long long total;
    Stream<long long> s(1, other);
    streamRead(s, large);
    sum(s.domain(0, 3), total);
    EXPECT(total == (1ll << 40) + 5);
}

// Streams large enough that their calls are deferred.
static void check_scans()
{
    unsigned three = 3, four = 4;
    Stream<long> values(1, &three), sums(1, &three), longer(1, &four);
    streamFill(values, 5);
    streamScanExclusive(sums, values, sum, 1);
    streamScan(sums, sums, sum);
    EXPECT_STREAM(sums, long, 1, 7, 18);
    streamScan(longer, values, sum);
    streamScanExclusive(sums, longer.domain(0, 3), sum, 0);
    EXPECT(sums.error() == BR_ERROR_KERNEL && strstr(sums.errorLog(), "differs in shape"));
    EXPECT_STREAM(sums, long, 1, 7, 18);
}

static void check_large_assignments()
{
    unsigned size[] = {1 << 18};
    Stream<int> a(1, size), b(1, size), c(1, size);
    a.domain(0, 6).read(numbers);
    add(a, a, b);
    add(b, a, c);
    a.assign(c);
    add(a, b, c);
    b.domain(1, 3).assign(a.domain(4, 6));
    EXPECT_STREAM(b.domain(0, 4), int, 2, 15, 18, 8);
    EXPECT_STREAM(c.domain(0, 4), int, 5, 10, 15, 20);
}

static void check_tables_and_ranges()
{
    Stream<int> o(2, wide), table(2, wide);
    int rows[2][3] = {{10, 20, 30}, {40, 50, 60}};
    look_up.domainOffset(uint4(1, 1, 0, 0));
    look_up.domainSize(uint4(2, 1, 1, 1));
    std::thread([&] { look_up(numbers, o); }).join();
    look_up(rows, o);
    EXPECT_STREAM(o, int, 3, 2, 1, 6, 50, 40);
    look_up(&rows[0][0], o);
    EXPECT_STREAM(o, int, 30, 20, 10, 60, 50, 40);
    table.read(numbers);
    look_up(table, o);
    EXPECT_STREAM(o, int, 3, 2, 1, 6, 5, 4);
}

static bool has(const std::string &log, const char *text)
{
    return log.find(text) != std::string::npos;
}

// No handler is installed here, so an error that does not attach ends the test.
static void check_attached_errors()
{
    Stream<int> a(2, wide), b(2, wide), c(2, wide), bad(7, wide);
    a.read(numbers);
    add.domainSize(uint4(1, 1, 1, 1));
    add(a, bad, b);
    add(b, a, c);
    EXPECT(a.error() == BR_NO_ERROR && bad.error() == BR_ERROR_DECLARATION);
    EXPECT(b.error() == BR_ERROR_KERNEL && c.error() == BR_ERROR_KERNEL);
    std::string log = c.errorLog();
    EXPECT(has(log, "kernel 'add': input 'a' has an error") && has(log, "its rank is 7"));
    EXPECT(c.error() == BR_NO_ERROR && !*c.errorLog());
    EXPECT_STREAM(c, int, 0, 0, 0, 0, 0, 0);
    add(b, a, c);
    EXPECT_STREAM(c, int, 1, 2, 3, 4, 5, 6);

    add(a, bad, c);
    EXPECT(c.error() == BR_ERROR_KERNEL && has(c.errorLog(), "input 'b' is null"));
    add(a, a, c.domain(int2(0, 0), int2(4, 1)));
    c.read(NULL);
    EXPECT(c.error() == BR_ERROR_DOMAIN && has(c.errorLog(), "the pointer is null"));
    streamWrite(c, NULL);
    EXPECT(c.error() == BR_ERROR_WRITE);
    c.assign(Stream<int>(1, other));
    EXPECT(c.error() == BR_ERROR_ASSIGN && has(c.errorLog(), "differs from its source"));
    streamFill(c, BRT_HERE);
    EXPECT(c.error() == BR_ERROR_ASSIGN && has(c.errorLog(), "but the stream holds int"));
    streamCopy(c, Stream<int>(1, nullptr));
    EXPECT(c.error() == BR_ERROR_ASSIGN && has(c.errorLog(), "the extents are null"));

    // A failure of memory, which may come after its call.
    unsigned huge[] = {1u << 29, 1u << 29};
    Stream<int> impossible(2, huge), corner = impossible.domain(int2(0, 0), int2(3, 2));
    add(a, a, impossible);
    add(corner, a, c);
    brook::finish();
    EXPECT(impossible.error() != BR_NO_ERROR && c.error() == BR_ERROR_KERNEL);
}

static void check_other_outputs()
{
    Stream<long> bad(0, other);
    long total = 7;
    expect_errors();
    sum(bad, total);
    EXPECT_ERROR_WITH("its rank is 0");
    EXPECT_EQUAL(total, 7);

    Stream<long> source(1, other);
    brook::stream target = brook::stream::create<long>(5);
    streamFill(source, 2);
    streamCopy(target, source);
    streamScan(target, source, sum);
    streamScanExclusive(target, source, sum, 1);
    streamFill(source, 3);
    source.read(NULL);
    streamCopy(target, source);
    EXPECT_ERROR_WITH("the pointer is null");
    streamScan(static_cast<brt_stream>(target), source, sum);
    EXPECT_ERROR_WITH("the pointer is null");
    streamScanExclusive(target, source, sum, 0);
    EXPECT_ERROR_WITH("the pointer is null");
    EXPECT_STREAM(target, long, 1, 3, 5, 7, 9);
}

static void check_indexed_operations()
{
    Stream<long> target(1, other), source(1, other);
    Stream<int> index(1, other);
    streamFill(source, 2);
    index.read(NULL);
    streamScatterOp(target, index, source, sum);
    EXPECT(target.error() == BR_ERROR_KERNEL && source.error() == BR_NO_ERROR);
    streamGatherOp(target, index, source, sum);
    EXPECT(target.error() == BR_ERROR_KERNEL && source.error() == BR_ERROR_KERNEL);
    EXPECT_STREAM(target, long, 0, 0, 0, 0, 0);
    streamPrint(index);
    EXPECT_ERROR_WITH("the pointer is null");
    EXPECT(index.error() == BR_ERROR_READ);
    streamScatterOp(target, index, source, sum);
    EXPECT_STREAM(target, long, 2, 2, 2, 2, 2);
}

static int status_after_unasked_error()
{
    fflush(NULL);
    if (fork() == 0) {
        brt_set_error_handler(
            [](const char *message) { _exit(has(message, "its rank is 7") ? 3 : 4); });
        int got[6];
        Stream<int> never_destroyed(7, wide);
        never_destroyed.write(got);
        exit(0);
    }
    int status = 0;
    wait(&status);
    return WEXITSTATUS(status);
}

static void check_unasked_errors()
{
    int got[6];
    double wrong[6];
    {
        Stream<int> a(2, wide), o(2, wide), asked(2, wide), unread(7, wide);
        a.read(wrong);
        add(a, a, o);
        o.write(got);
        asked.write(wrong);
        EXPECT(asked.error() == BR_ERROR_WRITE);
    }
    EXPECT_ERROR_WITH("write: it gave no valid elements, and error() was not called afterwards");
}

static void check_sorts()
{
    const unsigned three = 3, two = 2, listed[] = {7, 9, 8};
    const float unsorted[] = {2, -1, 0};
    Stream<float> depths(1, &three);
    Stream<unsigned> names(1, &three), few(1, &two);
    depths.read(unsorted);
    names.read(listed);

    streamSortBy(depths, few);
    EXPECT(few.error() == BR_ERROR_KERNEL && has(few.errorLog(), "differs in length"));
    streamSortBy(depths, names);
    EXPECT(names.error() == BR_ERROR_KERNEL && has(names.errorLog(), "differs in length"));
    EXPECT(depths.error() == BR_ERROR_KERNEL);
    EXPECT_STREAM(names, unsigned, 7, 9, 8);

    streamSortBy(depths, names);
    EXPECT_STREAM(names, unsigned, 9, 8, 7);
    streamSort(names.domain(0, 2));
    EXPECT_STREAM(names, unsigned, 8, 9, 7);
    streamSortBy(depths, static_cast<brt_stream>(names));
    EXPECT(depths.error() == BR_NO_ERROR && names.error() == BR_NO_ERROR);

    Stream<int> grid(2, wide);
    streamSort(grid);
    EXPECT(grid.error() == BR_ERROR_KERNEL && has(grid.errorLog(), "is not of rank 1"));
}

int main()
{
    EXPECT_EQUAL(status_after_unasked_error(), 3);
    unsigned count = 0, old_count = 0;
    brook::Device *devices = brook::getDevices("cal", &count);
    EXPECT(count == 1 && brook::useDevices(devices, 1, &old_count) == devices && old_count == 1);
    check_streams();
    check_sorts();
    check_scans();
    check_large_assignments();
    check_tables_and_ranges();
    check_attached_errors();
    check_other_outputs();
    check_indexed_operations();
    check_unasked_errors();
    brook::useDevices(devices, 2, NULL);
    EXPECT_ERROR("useDevices: it takes the one device that getDevices gives");
    return expect_status();
}

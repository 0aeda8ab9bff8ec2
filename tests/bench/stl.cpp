// The sorts of the C++ library, on one thread.
#include <algorithm>
#include <utility>
#include <vector>

#include "keys.h"

static void run_sort(const Task *task)
{
    const unsigned *unsorted = unsorted_keys(task);
    std::vector<unsigned> keys;
    while (keep_timing()) {
        keys.assign(unsorted, unsorted + task->n);
        std::sort(keys.begin(), keys.end());
    }
    deliver_uints(task, keys.data());
}

static void run_sort_by(const Task *task)
{
    using Pair = std::pair<unsigned, unsigned>;
    std::vector<Pair> unsorted, pairs;
    for (int i = 0; i < task->n; i++)
        unsorted.emplace_back(unsorted_keys(task)[i], key_positions(task)[i]);
    while (keep_timing()) {
        pairs = unsorted;
        std::stable_sort(pairs.begin(), pairs.end(),
                         [](const Pair &a, const Pair &b) { return a.first < b.first; });
    }
    std::vector<unsigned> values;
    for (const Pair &pair : pairs)
        values.push_back(pair.second);
    deliver_uints(task, values.data());
}

void wait_for_work()
{
}

const Entry entries[] = {
    {"sort", "STL", run_sort},
    {"sortby", "STL", run_sort_by},
    {"sort-small", "STL", run_sort},
    {nullptr},
};

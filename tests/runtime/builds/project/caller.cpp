#include <cstdio>

#include "left/same.h"
#include "right/same.h"

int main()
{
    brook::stream left = brook::stream::create<Left>(1), right = brook::stream::create<Right>(1);
    fill_left(left);
    fill_right(right);
    int got[2];
    left.write(&got[0]);
    right.write(&got[1]);
    std::printf("%d %d\n", got[0], got[1]);
}

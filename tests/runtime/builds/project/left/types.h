#pragma once

typedef struct Left {
    int value;
} Left;

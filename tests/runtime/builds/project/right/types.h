#pragma once

typedef struct Right {
    int value;
} Right;

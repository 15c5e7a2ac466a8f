// An interpolated table with equal steps, in the layouts that a careful programmer would try.
// entries.h gives LOW, PER_UNIT and the arrays. Like the network, a table here does not check its input.
#include <math.h>
#include <stddef.h>

#include "entries.h"

// The smallest layout: a value for each knot.
static inline float values_at(float x)
{
    const float place = (x - LOW) * PER_UNIT;
    const int i = (int)place;
    return values[i] + (place - (float)i) * (values[i + 1] - values[i]);
}

// The layout with the fewest operations: a line for each piece.
static inline float lines_at(float x)
{
    const int i = (int)((x - LOW) * PER_UNIT);
    return offsets[i] + slopes[i] * x;
}

// The same, with each piece's numbers side by side.
static inline float pairs_at(float x)
{
    const int i = (int)((x - LOW) * PER_UNIT);
    return pairs[i][0] + pairs[i][1] * x;
}

static inline float libm_at(float x) { return FORMULA; }

#define ENTRY_POINTS(name) \
    void name##_eval(const float *x, float *y) { *y = name##_at(*x); } \
    void name##_eval_batch(size_t n, const float *restrict x, float *restrict y) \
    { \
        for (size_t p = 0; p < n; p++) \
            y[p] = name##_at(x[p]); \
    }

ENTRY_POINTS(values)
ENTRY_POINTS(lines)
ENTRY_POINTS(pairs)
ENTRY_POINTS(libm)

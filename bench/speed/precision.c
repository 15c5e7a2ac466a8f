// Prints the least CPU nanoseconds a point that net.c takes, in single calls and in a batch. PORT is the type of its one input,
// and LIMIT the size of the largest.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"
#include "net.h"

enum { POINTS = 16384, ROUNDS = 100 };

static PORT x[POINTS], y[POINTS];

int main(void)
{
    double one_ns = INFINITY, all_ns = INFINITY;
    for (int p = 0; p < POINTS; p++)
        x[p] = (PORT)(LIMIT * (2 * drand48() - 1));
    for (int round = 0; round < ROUNDS; round++) {
        const double start = now();
        for (int p = 0; p < POINTS; p++)
            net_eval(x + p, y + p);
        const double middle = now();
        net_eval_batch(POINTS, x, y);
        all_ns = fmin(all_ns, (now() - middle) / POINTS);
        one_ns = fmin(one_ns, (middle - start) / POINTS);
    }
    printf("%g %g\n", one_ns, all_ns);
    return 0;
}

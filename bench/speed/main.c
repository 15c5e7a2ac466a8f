// Usage: main LOW HIGH. Times each contender on random points of that range, in turn and many times over.
// Prints its name, the least CPU nanoseconds a point in single calls and in a batch, and its largest distance from libm.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

enum { POINTS = 4096, ROUNDS = 200, BATCHES = 8 };

typedef void single(const float *x, float *y);
typedef void batch(size_t n, const float *x, float *y);

single net_eval, released_eval, values_eval, lines_eval, pairs_eval, libm_eval;
batch net_eval_batch, values_eval_batch, lines_eval_batch, pairs_eval_batch, libm_eval_batch;

static void released_eval_batch(size_t n, const float *x, float *y)
{
    for (size_t p = 0; p < n; p++)
        released_eval(x + p, y + p);
}

#define CONTENDER(name) {#name, name##_eval, name##_eval_batch, INFINITY, INFINITY, 0}
static struct contender {
    const char *name;
    single *one;
    batch *all;
    double one_ns, all_ns, distance;
} contenders[] = {CONTENDER(net), CONTENDER(released), CONTENDER(values), CONTENDER(lines), CONTENDER(pairs), CONTENDER(libm)};

static float x[POINTS], y[POINTS], truth[POINTS];

// compare also spoils the outputs, so that each run must write them.
static void compare(struct contender *c)
{
    for (int p = 0; p < POINTS; p++) {
        c->distance = fmax(c->distance, isnan(y[p]) ? INFINITY : fabs(y[p] - truth[p]));
        y[p] = NAN;
    }
}

static void measure(struct contender *c)
{
    single *const one = c->one;
    double start = now();
    for (int p = 0; p < POINTS; p++)
        one(x + p, y + p);
    c->one_ns = fmin(c->one_ns, (now() - start) / POINTS);
    compare(c);

    // A fast batch is repeated, so that reading the clock is a small part of its time.
    const int batches = c->all_ns < 5 ? BATCHES : 1;
    start = now();
    for (int k = 0; k < batches; k++)
        c->all(POINTS, x, y);
    c->all_ns = fmin(c->all_ns, (now() - start) / POINTS / batches);
    compare(c);
}

int main(int argc, char **argv)
{
    const int count = sizeof contenders / sizeof *contenders;
    if (argc != 3)
        return 2;
    const double low = atof(argv[1]), high = atof(argv[2]);
    for (int round = 0; round < ROUNDS; round++) {
        for (int p = 0; p < POINTS; p++)
            x[p] = low + (high - low) * drand48();
        libm_eval_batch(POINTS, x, truth);
        for (int k = 0; k < count; k++)
            measure(&contenders[k]);
    }
    for (int k = 0; k < count; k++)
        printf("%s %g %g %g\n", contenders[k].name, contenders[k].one_ns, contenders[k].all_ns, contenders[k].distance);
    return 0;
}

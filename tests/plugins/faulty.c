/* Y = X + Z, or a fair coin, with the slip that -DFAULT=... chooses. */
#include <capsweep/plugin.h>
#include <math.h>

enum {
    NONE,
    OLD_ABI,
    NO_SAMPLER,
    TOO_WIDE,
    UNWRITTEN,
    NOT_WHOLE,
    OWN_STATE,
    WRONG_GRADIENT,
    NO_NORMALISER,
    NAN_DENSITY,
    COIN,
    WRONG_COIN
};

#ifndef FAULT
#define FAULT NONE
#endif

static const int fault = FAULT;

static void sample(const double *constants, csw_random *random, const double *x, double *y) {
    (void)constants;
    static int calls;
    *y = fault >= COIN ? (double)(random->bits(random) >> 63) : *x + random->normal(random);
    *y += fault == OWN_STATE ? sin(calls++) : 0;
}

static void pull_back(const double *constants, csw_random *random, const double *x,
                      const double *dy, double *dx) {
    (void)constants, (void)random, (void)x;
    *dx = fault == WRONG_GRADIENT ? -*dy : *dy;
}

static double log_density(const double *constants, const double *x, const double *y) {
    (void)constants;
    if (fault >= COIN)
        return log(fault == COIN ? 0.5 : 0.25);
    const double normaliser = fault == NO_NORMALISER ? 0 : log(2 * acos(-1)) / 2;
    return fault == NAN_DENSITY ? log(*x) : -(*y - *x) * (*y - *x) / 2 - normaliser;
}

#define HAS(slip) ((1 << FAULT) & (1 << (slip)))

const csw_plugin capsweep_plugin = {.abi = HAS(OLD_ABI) ? 0 : CSW_PLUGIN_ABI,
                                    .x_dim = HAS(TOO_WIDE) ? 33 : 1,
                                    .y_dim = HAS(UNWRITTEN) ? 2 : 1,
                                    .y_whole = HAS(NOT_WHOLE) || FAULT >= COIN,
                                    .sample = HAS(NO_SAMPLER) ? 0 : sample,
                                    .pull_back = FAULT >= COIN ? 0 : pull_back,
                                    .log_density = log_density};

/* A channel written in C or C++. Define `capsweep_plugin`, and build it with

       cc -O2 -shared -fPIC -I CAPSWEEP/include my.c -o my.so -lm

   Each function handles one use of the channel. It must keep no state between calls and draw only
   from `random`, so that a job can be repeated exactly. */
#ifndef CAPSWEEP_PLUGIN_H
#define CAPSWEEP_PLUGIN_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes whenever a compiled plugin would no longer fit. */
#define CSW_PLUGIN_ABI 1
#define CSW_PLUGIN_MAX_CONSTANTS 32

/* The job's random stream. Draw from it as in `random->normal(random)`. */
typedef struct csw_random csw_random;
struct csw_random {
    double (*uniform)(csw_random *random); /* on (0, 1), ends excluded */
    double (*normal)(csw_random *random);  /* mean 0, variance 1 */
    /* NaN for a mean that is negative or not finite. */
    double (*poisson)(csw_random *random, double mean);
    uint64_t (*bits)(csw_random *random);
};

/* Only `abi` and `sample` are required. */
typedef struct {
    int abi;          /* CSW_PLUGIN_ABI */
    int x_dim, y_dim; /* up to 32 each; 0 means 1 */
    bool y_whole;     /* every output is a whole number */
    /* Names that the sweep file sets under `constants`. The functions get their values in this
       order. */
    const char *constants[CSW_PLUGIN_MAX_CONSTANTS];

    /* Draws y[y_dim] given x[x_dim]. */
    void (*sample)(const double *constants, csw_random *random, const double *x, double *y);
    /* The gradient at fixed noise: dx[j] = sum over i of dy[i] * d y[i] / d x[j]. `random` repeats
       the draws of `sample`; take as many as you need, in the same order. */
    void (*pull_back)(const double *constants, csw_random *random, const double *x,
                      const double *dy, double *dx);
    /* ln W(y | x) with its normaliser: a density, or a probability where y_whole is set. */
    double (*log_density)(const double *constants, const double *x, const double *y);
} csw_plugin;

__attribute__((visibility("default"))) extern const csw_plugin capsweep_plugin;

#ifdef __cplusplus
}
#endif

#endif

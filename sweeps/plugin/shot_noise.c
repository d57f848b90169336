/* Gaussian noise that grows with the signal: Y = X + sqrt(1 + shot X) Z, for X >= 0.
   cc -O2 -shared -fPIC -Iinclude sweeps/plugin/shot_noise.c -o sweeps/plugin/shot_noise.so -lm */
#include <capsweep/plugin.h>
#include <math.h>

enum { SHOT };

static void sample(const double *constants, csw_random *random, const double *x, double *y) {
    *y = *x + sqrt(1 + constants[SHOT] * *x) * random->normal(random);
}

/* Optional: training uses it in place of finite differences. */
static void pull_back(const double *constants, csw_random *random, const double *x,
                      const double *dy, double *dx) {
    const double shot = constants[SHOT], z = random->normal(random);
    *dx = *dy * (1 + shot * z / (2 * sqrt(1 + shot * *x)));
}

/* Optional: it earns the reference bracket. */
static double log_density(const double *constants, const double *x, const double *y) {
    const double variance = 1 + constants[SHOT] * *x, pi = acos(-1);
    return -(*y - *x) * (*y - *x) / (2 * variance) - log(2 * pi * variance) / 2;
}

const csw_plugin capsweep_plugin = {
    .abi = CSW_PLUGIN_ABI,
    .constants = {[SHOT] = "shot"},
    .sample = sample,
    .pull_back = pull_back,
    .log_density = log_density,
};

/* Draws more as x grows, both before and after its second output, which is pure noise. */
#include <capsweep/plugin.h>

static void sample(const double *constants, csw_random *random, const double *x, double *y) {
    (void)constants;
    y[0] = random->poisson(random, *x);
    y[1] = random->normal(random);
    for (int photon = 0; photon < *x; photon++)
        y[0] += random->uniform(random);
}

const csw_plugin capsweep_plugin = {.abi = CSW_PLUGIN_ABI, .y_dim = 2, .sample = sample};

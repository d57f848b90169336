/* Y ~ Poisson(X + dark), with a sampler and nothing else. */
#include <capsweep/plugin.h>

static void sample(const double *constants, csw_random *random, const double *x, double *y) {
    *y = random->poisson(random, *x + constants[0]);
}

const csw_plugin capsweep_plugin = {
    .abi = CSW_PLUGIN_ABI, .y_whole = true, .constants = {"dark"}, .sample = sample};

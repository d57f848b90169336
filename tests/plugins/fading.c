/* Two inputs and three outputs: Y = (a H X1, b X2, X1 X2) + Z, with H uniform on (0, 1). */
#include <capsweep/plugin.h>

enum { B, A };

static void sample(const double *constants, csw_random *random, const double *x, double *y) {
    y[0] = constants[A] * random->uniform(random) * x[0];
    y[1] = constants[B] * x[1];
    y[2] = x[0] * x[1];
    for (int i = 0; i < 3; i++)
        y[i] += random->normal(random);
}

/* Draws H alone, and leaves the rest of the row's noise. */
static void pull_back(const double *constants, csw_random *random, const double *x,
                      const double *dy, double *dx) {
    dx[0] = dy[0] * constants[A] * random->uniform(random) + dy[2] * x[1];
    dx[1] = dy[1] * constants[B] + dy[2] * x[0];
}

const csw_plugin capsweep_plugin = {.abi = CSW_PLUGIN_ABI,
                                    .x_dim = 2,
                                    .y_dim = 3,
                                    .constants = {[A] = "a", [B] = "b"},
                                    .sample = sample,
                                    .pull_back = pull_back};

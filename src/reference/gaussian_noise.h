/* Channels Y = H X + Z. Their integrals cost the same at any SNR. */
#ifndef CSW_GAUSSIAN_NOISE_H
#define CSW_GAUSSIAN_NOISE_H

#include "channel/channel.h"
#include "input/distribution.h"

/* H / noise_sd = U diag(gain) V^T, with the gains falling. */
typedef struct {
    int count;                            /* the lesser of x_dim and y_dim */
    double gain[CSW_MAX_DIM];             /* 0 past count */
    double u[CSW_MAX_DIM * CSW_MAX_DIM];  /* [y_dim][y_dim] */
    double vt[CSW_MAX_DIM * CSW_MAX_DIM]; /* [x_dim][x_dim] */
} csw_modes;

void csw_modes_find(const csw_linear *linear, csw_modes *modes);

/* I(X; gain X + Z) for scalar pieces or atoms, and unit noise. */
double csw_line_mi(csw_arena *arena, const csw_distribution *input, double gain);
/* I(X; X + Z) for atoms at point[count][2], and unit noise in each dimension. */
double csw_plane_mi(csw_arena *arena, int count, const double *point, const double *probability);
/* I(X1, X2; X1 + X2 + Z) for two independent scalar inputs, and unit noise. May be NaN. */
double csw_sum_mi(csw_arena *arena, const csw_distribution *inputs);

#endif

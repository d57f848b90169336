#include "reference/newton.h"

#include "base/numeric.h"
#include "base/stats.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#define MOST_PRODUCTS 6e9

csw_newton *csw_newton_create(csw_arena *arena, const csw_row *rows, int count, int outputs,
                              int borders) {
    csw_newton *s = CSW_NEW(arena, csw_newton, 1);
    *s = (csw_newton){
        .rows = rows, .count = count, .outputs = outputs, .borders = borders, .block = 16};
    for (int i = 0; i < count; i++)
        s->block = csw_max(s->block, rows[i].count / 8);
    const int blocks = outputs / s->block + 1;
    s->first = CSW_NEW(arena, int, blocks);
    s->end = CSW_NEW(arena, int, blocks);
    for (int i = 0; i < count; i++) {
        for (int b = rows[i].first / s->block; b * s->block < rows[i].first + rows[i].count; b++) {
            s->first[b] = s->end[b] ? s->first[b] : i;
            s->end[b] = i + 1;
            s->band = csw_max(s->band, s->end[b] - s->first[b]);
        }
    }
    double products = (double)count * s->band * s->band;
    for (int b = 0; b < blocks; b++)
        products += pow(s->end[b] - s->first[b], 2) * s->block;
    if (products > MOST_PRODUCTS)
        return NULL;
    s->matrix = CSW_NEW(arena, double, (size_t)count *(s->band + 1));
    s->panel = CSW_NEW(arena, double, (size_t)(s->band + 1) * s->block);
    s->step = s->sides = CSW_NEW(arena, double, (borders + 1) * count);
    s->diagonal = CSW_NEW(arena, double, count);
    s->force = CSW_NEW(arena, double, (borders + 1) * count);
    for (int k = 0; k < borders; k++)
        s->border[k] = s->force + (k + 1) * count;
    return s;
}

/* A band whose columns are band + 1 apart is a full matrix whose columns are band apart. */
static void add_block(csw_newton *s, int b, const double *output) {
    const int start = b * s->block, width = csw_min(s->block, s->outputs - start);
    const int height = s->end[b] - s->first[b];
    double *weight = s->panel + (size_t)s->band * s->block;
    for (int j = 0; j < width; j++)
        weight[j] = 1 / sqrt(output[start + j]);
    memset(s->panel, 0, sizeof(double) * height * width);
    for (int i = 0; i < height; i++) {
        const csw_row *row = &s->rows[s->first[b] + i];
        const int offset = row->first - start, end = csw_min(width, offset + row->count);
        for (int j = csw_max(0, offset); j < end; j++)
            s->panel[i * width + j] = row->mass[j - offset] * weight[j];
    }
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, height, width, 1, s->panel, width, 1,
                s->matrix + (size_t)s->first[b] * (s->band + 1), s->band);
}

/* The ridge makes up for rounding where the rows are all but dependent. */
static bool solve_with_ridge(csw_newton *s, const double *output, double ridge) {
    const int n = s->count, stride = s->band + 1, m = s->borders;
    memset(s->matrix, 0, sizeof(double) * n * stride);
    for (int b = 0; b * s->block < s->outputs; b++)
        if (s->end[b])
            add_block(s, b, output);
    for (size_t i = 0; i < (size_t)n; i++)
        s->matrix[i * stride] = s->matrix[i * stride] * (1 + ridge) + s->diagonal[i];
    memcpy(s->sides, s->force, sizeof(double) * (m + 1) * n);
    if (LAPACKE_dpbsv_work(LAPACK_COL_MAJOR, 'L', n, s->band, m + 1, s->matrix, stride, s->sides,
                           n))
        return false;

    double schur[CSW_MOST_BORDERS * CSW_MOST_BORDERS];
    for (int k = 0; k < m; k++) {
        for (int l = 0; l <= k; l++)
            schur[k * m + l] = cblas_ddot(n, s->border[k], 1, s->sides + (l + 1) * n, 1);
        schur[k * m + k] = schur[k * m + k] * (1 + ridge) + s->softness[k];
        s->change[k] = cblas_ddot(n, s->border[k], 1, s->sides, 1) - s->target[k];
    }
    if (!csw_cholesky(m, schur))
        return false;
    csw_solve_lower(m, schur, s->change);
    csw_solve_upper(m, schur, s->change);
    for (int k = 0; k < m; k++)
        cblas_daxpy(n, -s->change[k], s->sides + (k + 1) * n, 1, s->sides, 1);
    return isfinite(cblas_dasum(n, s->sides, 1));
}

bool csw_newton_solve(csw_newton *system, const double *output) {
    return solve_with_ridge(system, output, 1e-14) || solve_with_ridge(system, output, 1e-12) ||
           solve_with_ridge(system, output, 1e-9);
}

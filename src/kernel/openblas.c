/* Products by OpenBLAS, and everything else by the baseline kernels. */
#include "kernel/backends.h"

#include <cblas.h>
#include <string.h>

static void multiply(const csw_product *p) {
    const bool biased = p->finish == CSW_BIAS || p->finish == CSW_BIAS_RELU;
    for (int r = 0; biased && r < p->m; r++)
        memcpy(p->c + (size_t)r * p->n, p->extra, sizeof(float) * p->n);
    const bool by_rows = p->a_column == 1 && p->a_row >= p->k;
    cblas_sgemm(CblasRowMajor, by_rows ? CblasNoTrans : CblasTrans, CblasNoTrans, p->m, p->n, p->k,
                1, p->a, by_rows ? p->a_row : p->a_column, p->b, p->n,
                biased || p->finish == CSW_ADD, p->c, p->n);
    float *restrict c = p->c;
    const float *restrict active = p->extra;
    const size_t size = (size_t)p->m * (p->n & -CSW_LANES); /* a whole number of vectors */
    if (p->finish == CSW_BIAS_RELU)
        for (size_t i = 0; i < size; i++)
            c[i] = c[i] < 0 ? 0 : c[i];
    if (p->finish == CSW_MASK)
        for (size_t i = 0; i < size; i++)
            c[i] = active[i] > 0 ? c[i] : 0;
}

csw_kernel csw_kernel_openblas;

__attribute__((constructor)) static void complete(void) {
    /* A static OpenBLAS starts after this, and corrupts memory if set before it has counted. */
    openblas_get_num_threads();
    openblas_set_num_threads(1); /* a rank has one core */
    csw_kernel_openblas = csw_kernel_baseline;
    csw_kernel_openblas.name = "openblas";
    csw_kernel_openblas.summary = "matrix products by OpenBLAS";
    csw_kernel_openblas.multiply = multiply;
}

/* I >= E[T(x_0, y) - ln mean over k = 0..K of e^T(x_k, y)] */
#include "estimator/pair.h"

#include <math.h>

static csw_row row(double score, double mean, int k) {
    const double own = exp(score), total = own + k * mean;
    return (csw_row){.a = score - log(total / (k + 1)),
                     .b = 1,
                     .by_score = 1 - own / total,
                     .by_mean = -k / total};
}

static const csw_param negatives_param = CSW_NEGATIVES_PARAM(
    "negatives", "all", "K in training: a count, or by default all the rest of the batch");

static const csw_param eval_negatives_param = CSW_NEGATIVES_PARAM(
    "eval_negatives", "all",
    "K in the evaluation; by default a given count, and otherwise 1999 with a separable "
    "critic and 999 with another");

const csw_pair_type csw_estimator_infonce = {
    CSW_PAIR_TYPE("infonce",
                  "E[T(x_0, y) - ln mean_k e^T(x_k, y)] over K negatives. A lower bound. "
                  "Ceiling: ln(K + 1)",
                  &csw_param_critic, &csw_param_critic_hidden, &csw_param_whiten, &negatives_param,
                  &eval_negatives_param),
    .row = row, .per_row = true};

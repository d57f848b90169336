/* The Donsker-Varadhan form:   I >= E_P T - ln E_Q e^T,   with P the joint law and Q the product
   of the marginals. */
#include "estimator/pair.h"

csw_row csw_row_dv(double score, double mean, int k) {
    (void)k;
    return (csw_row){.a = score, .b = mean, .by_score = 1, .by_mean = -1};
}

const csw_pair_type csw_estimator_dv = {
    CSW_PAIR_TYPE("dv",
                  "E_P T - ln E_Q e^T. A lower bound, read with an upward bias from few pairs. "
                  "Ceiling: about ln(pairs in a batch)",
                  &csw_param_critic, CSW_PAIR_KEYS),
    csw_row_dv, .log_mean = true};

const csw_pair_type csw_estimator_mine = {
    CSW_PAIR_TYPE("mine",
                  "dv, with a moving average in the gradient's denominator. A lower bound, read "
                  "with an upward bias from few pairs. Ceiling: about ln(pairs in a batch)",
                  &csw_param_critic, CSW_PAIR_KEYS),
    csw_row_dv, .log_mean = true, .averaged = true};

static const csw_param tau_param = {.name = "tau",
                                    .min = 1e-3,
                                    .max = 60,
                                    .fallback = "10",
                                    .unit = "nats",
                                    .help = "e^T is clipped to e^-tau .. e^tau under Q"};

const csw_pair_type csw_estimator_smile = {
    CSW_PAIR_TYPE("smile",
                  "E_P T - ln E_Q clip(e^T), with T trained by logistic loss. Not a bound. "
                  "Ceiling: about ln(pairs in a batch)",
                  &csw_param_critic, &tau_param, CSW_PAIR_KEYS),
    csw_row_dv, .log_mean = true, .logistic = true};

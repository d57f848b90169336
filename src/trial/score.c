#include "trial/score.h"

#include "reference/reference.h"

#include <math.h>

/* The confidence bound takes the mean as normal, and its standard error as known. */
enum { FEWEST_CERTIFYING = 1000 };

struct csw_truth {
    csw_oracle oracle;
    const csw_channel *channel;
    csw_distribution input;
    const csw_marginal *marginal;
};

static double conditional(const void *self, const double *x, const double *y) {
    const csw_channel *channel = ((const csw_truth *)self)->channel;
    return fmax(channel->law.log_density(channel->sampler.self, x, y), -1e30);
}

static double marginal(const void *self, const double *y) {
    return csw_marginal_log_density(((const csw_truth *)self)->marginal, y);
}

csw_truth *csw_truth_create(csw_arena *arena, const csw_channel *channel) {
    csw_truth *truth = CSW_NEW(arena, csw_truth, 1);
    *truth = (csw_truth){.oracle = {truth, conditional, marginal}, .channel = channel};
    return truth;
}

const csw_oracle *csw_truth_oracle(const csw_truth *truth) {
    return &truth->oracle;
}

void csw_truth_attach(csw_truth *truth, csw_arena *arena, const csw_input *input) {
    truth->input = input->ops->law(input);
    truth->marginal = csw_marginal_create(arena, truth->channel, &truth->input);
}

/* For the exact critic, over M = batch_pairs pairs. Var_Q(e^T) is at least e^I - 1, and it is
   e^2I - 1 where X and Y are jointly Gaussian. */
static void add_theory(const csw_estimator_traits *traits, bool gaussian, csw_result *result) {
    const double mi = result->input_mi_nats, pairs = result->batch_pairs;
    if (traits->exponential) {
        result->theory_variance = expm1(mi) / pairs;
        result->theory_bias_nats = !traits->log_mean ? 0
                                   : gaussian        ? expm1(2 * mi) / (2 * pairs)
                                                     : NAN;
    } else if (traits->paired) {
        result->theory_bias_nats = fmin(0, log(traits->negatives + 1) - mi);
    }
}

void csw_score_result(const csw_config *config, const csw_channel *channel,
                      const csw_learner *learner, csw_result *result) {
    const csw_estimator_type *type = csw_estimator_type_of(config);
    const csw_estimator_traits traits = type->traits(type, config);
    csw_distribution laws[CSW_MAX_USERS] = {0};
    for (int user = 0; user < channel->sampler.users; user++)
        laws[user] = learner->input[user]->ops->law(learner->input[user]);
    result->input_mi_nats = csw_reference_input_mi(channel, laws);
    result->batch_bias_nats = result->batch_mean_nats - result->input_mi_nats;
    result->ceiling_nats = traits.ceiling_nats;
    if (traits.paired)
        result->batch_pairs = csw_config_real(config, "train.batch") * traits.negatives;
    /* The theory takes the pairs as independent, and e^T as it is. */
    if (csw_config_is(config, "estimator.critic", "exact") &&
        !csw_config_is(config, "estimator.negatives", "stratified") &&
        !csw_config_find(config, "estimator.tau"))
        add_theory(&traits, laws[0].kind == CSW_GAUSSIAN && channel->law.family == CSW_LAW_LINEAR,
                   result);
    if (traits.certifies && result->eval_samples >= FEWEST_CERTIFYING)
        result->lower_95_nats = result->estimate_nats - 1.6448536269514722 * result->stderr_nats;

    /* An estimator falls short by about e^I over the count behind its ceiling. */
    const double mi = fmax(result->estimate_nats, 0);
    if (expm1(mi) > 0.02 * exp(traits.ceiling_nats))
        result->flags |= CSW_NEAR_CEILING;
    /* Past this, the variance of e^T that theory expects dwarfs any that a sample shows. */
    if (traits.exponential && expm1(2 * mi) > 10 * traits.final_negatives)
        result->flags |= CSW_HEAVY_TAIL;
}

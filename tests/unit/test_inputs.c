/* One contract for every input: it meets its constraints, and its draws follow its stated law. */
#include "trial_support.h"

#include <string.h>

static const char *const inputs[] = {"auto",
                                     "grid",
                                     "density",
                                     "uniform",
                                     "ndt",
                                     "ndt input.latent=uniform",
                                     "ndt input.latent=discrete input.points=5",
                                     "pam input.points=4",
                                     "pam input.points=4 input.shaping=true",
                                     "grid input.points=6"};

/* Any mix of limits, at any level from far below the noise to far above it. */
static const char *random_channel(csw_rng *rng) {
    const double level = pow(10, 4 * csw_rng_uniform(rng) - 1.5);
    const double slack = pow(10, 1.3 * csw_rng_uniform(rng) - 0.3);
    const char *names[] = {
        "awgn", "peak_awgn", "optical", "poisson",
        "formula channel.y=x+z channel.noise.z=laplace channel.nonnegative=true"};
    const int kind = csw_rng_below(rng, CSW_LENGTH(names));
    const char *text = csw_arena_printf(test_arena, "channel.name=%s", names[kind]);
    if (kind == 1 || (kind > 1 && csw_rng_below(rng, 2)))
        text = csw_arena_printf(test_arena, "%s channel.peak=%g", text, level * slack);
    if (kind > 1)
        text = csw_arena_printf(test_arena, "%s channel.mean=%g", text, level);
    if (kind < 2 || kind == 4)
        text = csw_arena_printf(test_arena, "%s channel.power=%g", text, 1.5 * level * level);
    return text;
}

static void check_contract(test_job job, csw_rng *rng) {
    enum { ROWS = 4096 };
    csw_learner *learner = learner_of(job, rng, 40);
    csw_input *input = learner->input[0];
    const csw_constraint *constraint = input->constraint;
    const csw_distribution law = input->ops->law(input);
    csw_moments stated = {NAN, NAN, NAN};
    if (law.kind == CSW_ATOMS || law.kind == CSW_PIECES)
        stated = csw_distribution_moments(&law);
    else
        stated.power = input->ops->extent(input).power,
        stated.peak = input->ops->extent(input).peak;
    ck_assert_msg(!*learner->fault, "%s: %s", job.settings, learner->fault);
    ck_assert_msg(stated.peak <= constraint->peak &&
                      stated.power <= constraint->budget[CSW_COST_POWER] * (1 + 1e-9) &&
                      !(stated.mean > constraint->budget[CSW_COST_MEAN] * (1 + 1e-9)),
                  "%s: peak %g, mean %g, power %g", job.settings, stated.peak, stated.mean,
                  stated.power);
    csw_stats power = {0};
    for (int batch = 0; batch < 4; batch++) {
        input->ops->draw(input, rng, ROWS, batch % 2);
        for (int i = 0; i < ROWS; i++) {
            double *x = input->x + i * constraint->dim;
            if (csw_constraint_clamp(constraint, x))
                ck_abort_msg("%s: a draw breaks a limit", job.settings);
            csw_stats_add(&power,
                          input->weight[i] * csw_constraint_cost(constraint, CSW_COST_POWER, x));
        }
    }
    ASSERT_NEAR(job, power.mean, stated.power, 5 * csw_stats_stderr(&power) + 1e-6 * stated.power);
    csw_learner_free(learner);
}

START_TEST(scalar_inputs_keep_the_contract) {
    csw_rng rng = csw_rng_stream(4, _i);
    for (int turn = 0; turn < 6; turn++)
        check_contract(job_of("%s input.name=%s train.batch=64", random_channel(&rng), inputs[_i]),
                       &rng);
}
END_TEST

static const char *const vectors[] = {
    "complex_peak_awgn channel.peak=3 channel.power=4 input.name=grid",
    "complex_peak_awgn channel.peak=3 input.name=density",
    "complex_peak_awgn channel.peak=3 input.name=ndt",
    "complex_peak_awgn channel.peak=3 input.name=uniform",
    "complex_peak_awgn channel.peak=3 input.name=psk input.points=8 input.shaping=true",
    "complex_peak_awgn channel.peak=3 channel.power=4 input.name=qam input.shaping=true",
    "mimo channel.matrix=[1,0,0;0,0.1,1] channel.power=5 input.name=density",
    "mimo channel.matrix=[1,0,0;0,0.1,1] channel.power=5 input.name=ndt",
    "mimo channel.matrix=[1,0,0;0,0.1,1] channel.power=5 input.name=gaussian",
    "rayleigh channel.power=2 input.name=ndt input.latent=discrete input.points=3"};

START_TEST(vector_inputs_keep_the_contract) {
    csw_rng rng = csw_rng_stream(5, _i);
    check_contract(job_of("channel.name=%s train.batch=64", vectors[_i]), &rng);
}
END_TEST

/* The bound is only as right as ln p. For any density g within its support, E[g(V) / p(V)] = 1. */
START_TEST(a_density_is_that_of_its_draws) {
    static const char *const channels[] = {"peak_awgn channel.peak=3",
                                           "complex_peak_awgn channel.peak=3",
                                           "mimo channel.matrix=[1,0,0;0,0.5,1] channel.power=9"};
    const test_job job = job_of("channel.name=%s input.name=density train.batch=256", channels[_i]);
    csw_rng rng = csw_rng_stream(6, _i);
    csw_learner *learner = learner_of(job, &rng, 4);
    csw_input *input = learner->input[0];
    const int dim = input->constraint->dim;
    csw_stats ratio = {0};
    for (int batch = 0; batch < 40; batch++) {
        float log_p[4096];
        input->ops->draw(input, &rng, CSW_LENGTH(log_p), false);
        input->ops->log_density(input, CSW_LENGTH(log_p), input->v, log_p);
        for (int i = 0; i < CSW_LENGTH(log_p); i++) {
            bool inside = true; /* g is uniform on a cube of side 2 */
            for (int d = 0; d < dim; d++)
                inside &= fabs(input->v[i * dim + d]) < 1;
            csw_stats_add(&ratio, inside * exp(-dim * M_LN2 - log_p[i]));
        }
    }
    ASSERT_NEAR(job, ratio.mean, 1, 4 * csw_stats_stderr(&ratio));
    ck_assert_double_lt(csw_stats_stderr(&ratio), 0.02);
    csw_learner_free(learner);
}
END_TEST

START_TEST(a_slack_budget_stays_slack) {
    static const char *const learned[] = {"grid", "density", "ndt"};
    const test_job job =
        job_of("channel.name=optical channel.peak=3 channel.mean=2.5 input.name=%s "
               "train.steps=400 train.batch=256 eval.samples=1000",
               learned[_i]);
    ASSERT_NEAR(job, result_of(job, 0)->input_mean, 1.5, 0.1);
}
END_TEST

START_TEST(the_default_input_follows_the_channel) {
    static const char *const choices[][2] = {
        {"awgn snr_db=-10", "density"},
        {"awgn snr_db=60", "density"},
        {"peak_awgn channel.peak=5", "grid"},
        {"peak_awgn channel.peak=1000", "density"},
        {"poisson channel.mean=3", "grid"},
        {"rayleigh snr_db=0", "grid"},
        {"awgn channel.dim=4 snr_db=0", "density"},
        {"formula channel.y=1e-3*x+z channel.noise.z=normal channel.peak=5000", "grid"}};
    const test_job job =
        job_of("channel.name=%s train.steps=0 train.warmup=0 eval.samples=2", choices[_i][0]);
    ck_assert_str_eq(result_of(job, 0)->input, choices[_i][1]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, scalar_inputs_keep_the_contract, 0, CSW_LENGTH(inputs));
    tcase_add_loop_test(tests, vector_inputs_keep_the_contract, 0, CSW_LENGTH(vectors));
    tcase_add_loop_test(tests, a_density_is_that_of_its_draws, 0, 3);
    tcase_add_loop_test(tests, a_slack_budget_stays_slack, 0, 3);
    tcase_add_loop_test(tests, the_default_input_follows_the_channel, 0, 8);
}

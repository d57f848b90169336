/* Runs from the project's root, and builds its plugins with `cc`. */
#include "base/stats.h"
#include "custom_support.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static csw_config *plugin(const char *source, const char *settings) {
    const char *library = test_file("", 0);
    const char *command =
        csw_arena_printf(test_arena, "cc -shared -fPIC -Iinclude %s -o %s -lm", source, library);
    ck_assert_msg(system(command) == 0, "%s", command);
    return test_config(
        csw_arena_printf(test_arena, "channel.name=plugin channel.file=%s %s", library, settings));
}

#define POISSON "tests/plugins/poisson.c"
#define FAULTY "tests/plugins/faulty.c -DFAULT="
#define POSITIVE "channel.nonnegative=true channel.peak=100 "

START_TEST(a_sampler_alone_draws_the_poisson_law) {
    const csw_channel *own = test_channel(plugin(POISSON, POSITIVE "channel.constants.dark=3"));
    ck_assert(own->sampler.y_whole && !own->sampler.pull_back && !own->law.log_density);
    ck_assert(own->sampler.constraint[0].nonnegative);
    csw_rng rng = csw_rng_stream(1, 0);
    const double inputs[] = {0, 40, 1e12};
    for (int k = 0; k < CSW_LENGTH(inputs); k++) {
        const double rate = inputs[k] + 3;
        csw_stats mean = {0}, variance = {0};
        for (int i = 0; i < 20000; i++) {
            const double excess = test_draw(own, &rng, inputs[k]) - rate;
            csw_stats_add(&mean, excess);
            csw_stats_add(&variance, excess * excess);
        }
        ck_assert_double_eq_tol(mean.mean, 0, 4 * csw_stats_stderr(&mean));
        ck_assert_double_eq_tol(variance.mean, rate, 4 * csw_stats_stderr(&variance));
    }
}

START_TEST(noise_stays_aligned_when_the_number_of_draws_changes) {
    enum { N = 50 };
    const csw_sampler *s = &test_channel(plugin("tests/plugins/uneven.c", POSITIVE))->sampler;
    double x[N], y[2][N][2];
    for (int side = 0; side < 2; side++) {
        csw_rng rng = csw_rng_stream(4, 0);
        for (int i = 0; i < N; i++)
            x[i] = i + 5 * side;
        s->sample(s->self, &rng, N, x, y[side][0]);
    }
    for (int i = 0; i < N; i++)
        ck_assert_double_eq(y[0][i][1], y[1][i][1]);
    ck_assert_double_ne(y[0][0][1], y[0][1][1]);
}

START_TEST(the_example_has_its_stated_law) {
    const csw_channel *channel =
        test_channel(plugin("sweeps/plugin/shot_noise.c", POSITIVE "channel.constants.shot=0.5"));
    const double x = 6, y = 7.5;
    ck_assert_double_eq_tol(channel->law.log_density(channel->sampler.self, &x, &y),
                            log(gsl_ran_gaussian_pdf(1.5, 2)), 1e-12);
    csw_rng rng = csw_rng_stream(2, 0), copy = rng;
    ck_assert_double_eq_tol(test_draw(channel, &rng, x) - x, 2 * test_draw(channel, &copy, 0),
                            1e-12);
}

START_TEST(the_gradient_of_a_batch_follows_each_row_s_noise) {
    enum { N = 5 };
    const csw_sampler *s =
        &test_channel(plugin("tests/plugins/fading.c",
                             "channel.power=2 channel.constants.a=3 channel.constants.b=5"))
             ->sampler;
    ck_assert(s->x_dim == 2 && s->y_dim == 3 && s->constraint[0].dim == 2);
    csw_rng rng = csw_rng_stream(3, 0);
    double x[N * 2], dx[N * 2], dy[N * 3], y[2][N * 3];
    for (int i = 0; i < N * 2; i++)
        x[i] = csw_rng_normal(&rng);
    for (int i = 0; i < N * 3; i++)
        dy[i] = csw_rng_normal(&rng);
    csw_rng copy = rng;
    s->pull_back(s->self, &copy, N, x, dy, dx);
    ck_assert_double_eq_tol(dx[1], 5 * dy[1] + x[0] * dy[2], 1e-12);
    for (int j = 0; j < N * 2; j++) {
        for (int side = 0; side < 2; side++) {
            copy = rng;
            s->sample(s->self, &copy, N, x, y[side]);
            x[j] += side ? -1e-3 : 1e-3;
        }
        double slope = 0;
        for (int i = 0; i < N * 3; i++)
            slope += dy[i] * (y[1][i] - y[0][i]) / 1e-3;
        ck_assert_double_eq_tol(dx[j], slope, 1e-9);
    }
}

START_TEST(sound_plugins_pass_the_audit_at_any_scale) {
    const char *levels[] = {"channel.peak=1e-6", "channel.power=1e8", "channel.peak=1e9"};
    for (int i = 0; i < CSW_LENGTH(levels); i++)
        ck_assert(test_channel(plugin(FAULTY "NONE", levels[i]))->sampler.pull_back);
    ck_assert(test_channel(plugin(FAULTY "COIN", "channel.peak=1"))->law.log_density);
}

static const struct {
    const char *source, *settings, *cause;
} faults[] = {
    {POISSON " -Dcapsweep_plugin=other", POSITIVE, "does not define"},
    {POISSON " -c", POSITIVE, "cannot load the plugin"},
    {POISSON, POSITIVE, "needs a value for 'dark'"},
    {POISSON, POSITIVE "channel.constants.drak=1", "no constant 'drak'; it takes: dark"},
    {POISSON, "channel.peak=3 channel.constants.dark=1", "NaN at x = -1.03"},
    {POISSON, "channel.constants.dark=1", "no constraint"},
    {FAULTY "OLD_ABI", POSITIVE, "has ABI version 0, but this program needs 1"},
    {FAULTY "NO_SAMPLER", POSITIVE, "no `sample`"},
    {FAULTY "TOO_WIDE", POSITIVE, "x_dim 33"},
    {FAULTY "UNWRITTEN", POSITIVE, "NaN at x = 0"},
    {FAULTY "NOT_WHOLE", POSITIVE, "sets y_whole"},
    {FAULTY "OWN_STATE", POSITIVE, "keep no state"},
    {FAULTY "WRONG_GRADIENT", POSITIVE, "differs from finite differences"},
    {FAULTY "NO_NORMALISER", POSITIVE, "total of about 2."},
    {FAULTY "NAN_DENSITY", POSITIVE, "log_density gives an infinite value at x = 0"},
    {FAULTY "WRONG_COIN", POSITIVE, "total of about 0.5,"},
};

START_TEST(a_fault_is_named) {
    ck_assert_int_eq(test_refusal(plugin(faults[_i].source, faults[_i].settings), faults[_i].cause),
                     1);
}

START_TEST(a_bare_name_is_never_a_system_library) {
    test_refusal(test_config("channel.name=plugin channel.file=libm.so.6 channel.peak=1"),
                 "cannot read the plugin libm.so.6: No such file");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_sampler_alone_draws_the_poisson_law);
    tcase_add_test(tests, noise_stays_aligned_when_the_number_of_draws_changes);
    tcase_add_test(tests, the_example_has_its_stated_law);
    tcase_add_test(tests, the_gradient_of_a_batch_follows_each_row_s_noise);
    tcase_add_test(tests, sound_plugins_pass_the_audit_at_any_scale);
    tcase_add_loop_test(tests, a_fault_is_named, 0, CSW_LENGTH(faults));
    tcase_add_test(tests, a_bare_name_is_never_a_system_library);
}

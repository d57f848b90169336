#include "base/stats.h"
#include "custom_support.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { FORMULA_LINE = 7 };

static csw_config *formula(const char *y, const char *settings) {
    csw_config *config =
        test_config(csw_arena_printf(test_arena, "channel.name=formula %s", settings));
    csw_config_set(config, "channel.y", &y, 1, FORMULA_LINE);
    return config;
}

#define NORMAL "channel.noise.z=normal "
#define PEAK "channel.peak=3 "

START_TEST(a_batch_equals_the_built_in_channel_row_by_row) {
    const csw_sampler *typed = &test_channel(formula("x + z", NORMAL PEAK))->sampler;
    const csw_channel *built_in = test_channel(test_config("channel.name=peak_awgn " PEAK));
    csw_rng rng = csw_rng_stream(1, 0), copy = rng;
    double x[100], y[100];
    for (int i = 0; i < 100; i++)
        x[i] = 3 * sin(i);
    typed->sample(typed->self, &rng, 100, x, y);
    for (int i = 0; i < 100; i++)
        ck_assert_double_eq(y[i], test_draw(built_in, &copy, x[i]));
    ck_assert_double_eq(typed->constraint[0].peak, 3);
    ck_assert(!typed->constraint[0].nonnegative);
}

START_TEST(formulas_mean_what_they_say) {
    const struct {
        const char *text;
        double at_two;
    } cases[] = {
        {"log(x)", M_LN2},
        {"-x^2", -4},
        {"x^3^2", 512},
        {"x^-1", 0.5},
        {"pi * x", 2 * M_PI},
        {"tanh (x)\n", tanh(2)},
        {"1e-3*x + 010 + .5", 10.502},
        {"mod(-x, 3)", 1},
        {"max(1, x, 1.5) - min(x, 0.25)", 1.75},
        {"x >= 1 && x != 3 ? 5 : 6", 5},
        {"(x + 1000) * 0.001 - x / 4", 0.502},
    };
    csw_rng rng = csw_rng_stream(2, 0);
    for (int i = 0; i < CSW_LENGTH(cases); i++) {
        /* The choice keeps the probe away from log(0). */
        const char *text = csw_arena_printf(test_arena, "x > 1 ? (%s) : a * z", cases[i].text);
        const double y =
            test_draw(test_channel(formula(text, NORMAL PEAK "channel.constants.a=0")), &rng, 2);
        ck_assert_msg(fabs(y - cases[i].at_two) < 1e-13, "%s is %.17g", cases[i].text, y);
    }
}

START_TEST(each_noise_has_its_documented_law) {
    const struct {
        const char *name;
        double below_half, below_two;
    } laws[] = {
        {"normal", gsl_cdf_ugaussian_P(0.5), gsl_cdf_ugaussian_P(2)},
        {"uniform", 0.5, 1},
        {"laplace", 1 - exp(-0.5) / 2, 1 - exp(-2) / 2},
        {"cauchy", 0.5 + atan(0.5) / M_PI, 0.5 + atan(2) / M_PI},
        {"exponential", 1 - exp(-0.5), 1 - exp(-2)},
        {"rayleigh", 1 - exp(-0.125), 1 - exp(-2)},
    };
    csw_rng rng = csw_rng_stream(3, 0);
    for (int k = 0; k < CSW_LENGTH(laws); k++) {
        const csw_channel *channel = test_channel(
            formula("z", csw_arena_printf(test_arena, PEAK "channel.noise.z=%s", laws[k].name)));
        csw_stats half = {0}, two = {0};
        for (int i = 0; i < 20000; i++) {
            const double y = test_draw(channel, &rng, 1);
            csw_stats_add(&half, y < 0.5);
            csw_stats_add(&two, y < 2);
        }
        ck_assert_double_le(fabs(half.mean - laws[k].below_half), 4 * csw_stats_stderr(&half));
        ck_assert_double_le(fabs(two.mean - laws[k].below_two), 4 * csw_stats_stderr(&two));
    }
}

START_TEST(the_order_of_the_noises_changes_nothing) {
    csw_rng rng = csw_rng_stream(4, 0), copy = rng;
    ck_assert_double_eq(
        test_draw(test_channel(formula("h*x + z", PEAK NORMAL "channel.noise.h=rayleigh")), &rng,
                  1),
        test_draw(test_channel(formula("h*x + z", PEAK "channel.noise.h=rayleigh " NORMAL)), &copy,
                  1));
}

START_TEST(only_a_whole_form_is_whole) {
    const char *whole[] = {"floor(x + z)", " sign (x + z) ", "x + z > 0", "x > 0 || z > 1"};
    const char *other[] = {"x + z",         "floor(x) + z",      "round(x + z) / 2",
                           "x > 0 ? z : 1", "sin(round(x + z))", "(x > 0) * z"};
    for (int i = 0; i < CSW_LENGTH(whole); i++)
        ck_assert_msg(test_channel(formula(whole[i], NORMAL PEAK))->sampler.y_whole, "%s",
                      whole[i]);
    for (int i = 0; i < CSW_LENGTH(other); i++)
        ck_assert_msg(!test_channel(formula(other[i], NORMAL PEAK))->sampler.y_whole, "%s",
                      other[i]);
}

START_TEST(constraints_reach_the_sampler_and_the_probe) {
    const csw_constraint *constraint =
        test_channel(formula("sqrt(x) + z", NORMAL "channel.mean=4 channel.nonnegative=True"))
            ->sampler.constraint;
    ck_assert(constraint->nonnegative && isinf(constraint->peak));
    ck_assert_double_eq(constraint->budget[CSW_COST_MEAN], 4);
    test_channel(formula("sqrt(9 - x^2) + z", NORMAL PEAK));
}

static const struct {
    const char *y, *settings, *cause;
    int line;
} faults[] = {
    {"tnah(x) + z", NORMAL PEAK, "no function 'tnah'; the nearest is 'tanh'", FORMULA_LINE},
    {"X + z", NORMAL PEAK, "'X' is not x, a noise or a constant", FORMULA_LINE},
    {"x + z", PEAK, "'z' is not x, a noise", FORMULA_LINE},
    {"x = z", NORMAL PEAK, "assignment", FORMULA_LINE},
    {"0,5*x + z", NORMAL PEAK, "a comma makes it a list", FORMULA_LINE},
    {"(x, z)", NORMAL PEAK, "in the formula", FORMULA_LINE},
    {"x**2 + z", NORMAL PEAK, "write a power as ^", FORMULA_LINE},
    {"2x + z", NORMAL PEAK, "missing before 'x + z'", FORMULA_LINE},
    {"x(1 + z)", NORMAL PEAK, "missing before '(1 + z)'", FORMULA_LINE},
    {"sin x + z", NORMAL PEAK, "write sin(...)", FORMULA_LINE},
    {"(0 < x < 1) + z", NORMAL PEAK, "do not chain", FORMULA_LINE},
    {"x % 2 + z", NORMAL PEAK, "'%' is not an operator", FORMULA_LINE},
    {"x \u2212 z", NORMAL PEAK, "not ASCII", FORMULA_LINE},
    {"(x + z", NORMAL PEAK, "never closed", FORMULA_LINE},
    {"x + z)", NORMAL PEAK, "has no '('", FORMULA_LINE},
    {"x + z +", NORMAL PEAK, "end of expression", FORMULA_LINE},
    {"", PEAK, "empty", FORMULA_LINE},
    {"sqrt(x) + z", NORMAL PEAK, "NaN at x = -", FORMULA_LINE},
    {"max(0, sqrt(x)) + z", NORMAL PEAK, "NaN at x = -", FORMULA_LINE},
    {"1/(3 - x) + z", NORMAL PEAK, "an infinite y at x = 3,", FORMULA_LINE},
    {"log(x) + z", NORMAL PEAK "channel.nonnegative=true", "infinite y at x = 0,", FORMULA_LINE},
    {"sqrt(9 - x^2) + z", NORMAL "channel.power=1", "NaN at x = 3.125", FORMULA_LINE},
    {"x + sqrt(5 + z)", NORMAL PEAK, "with a noise far in its tail", FORMULA_LINE},
    {"2*x", PEAK, "has no noise", FORMULA_LINE},
    {"x", NORMAL PEAK, "does not use the noise 'z'", 1},
    {"x + z", NORMAL PEAK "channel.constants.a=1", "does not use the constant 'a'", 1},
    {"x + z", NORMAL PEAK "channel.constants.z=1", "'z' is taken by a noise", 1},
    {"x", PEAK "channel.noise.x=normal", "taken by the input", 1},
    {"x + z", NORMAL PEAK "channel.constants.pi=3", "taken by the number pi", 1},
    {"x + z", NORMAL PEAK "channel.constants.exp=3", "taken by a function", 1},
    {"x + z", NORMAL PEAK "channel.constants.a-b=3", "'a-b' must be", 1},
    {"x + z", PEAK "channel.noise.z=gauss", "one of: normal", 1},
    {"x + z", NORMAL "channel.nonnegative=true", "no constraint", 1},
    {"x + z", NORMAL "channel.mean=1", "add 'nonnegative: true'", 1},
};

START_TEST(a_fault_is_named_on_its_line) {
    const int line = test_refusal(formula(faults[_i].y, faults[_i].settings), faults[_i].cause);
    ck_assert_int_eq(line, faults[_i].line);
}

START_TEST(a_very_long_formula_is_refused) {
    const char *text = csw_arena_printf(test_arena, "x + z + %02000d", 1);
    test_refusal(formula(text, NORMAL PEAK), "longer than");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_batch_equals_the_built_in_channel_row_by_row);
    tcase_add_test(tests, formulas_mean_what_they_say);
    tcase_add_test(tests, each_noise_has_its_documented_law);
    tcase_add_test(tests, the_order_of_the_noises_changes_nothing);
    tcase_add_test(tests, only_a_whole_form_is_whole);
    tcase_add_test(tests, constraints_reach_the_sampler_and_the_probe);
    tcase_add_loop_test(tests, a_fault_is_named_on_its_line, 0, CSW_LENGTH(faults));
    tcase_add_test(tests, a_very_long_formula_is_refused);
}

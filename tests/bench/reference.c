/* Times the references, and prints the tables of docs/references.md. */
#include "reference/reference.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static csw_arena *arena;

static double seconds_since(clock_t start) {
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

/* From text such as "optical mean=3 peak=10". */
static csw_channel *channel_of(const char *text) {
    csw_config *config = csw_config_create(arena);
    char *rest = csw_arena_printf(arena, "name=%s", text);
    while (rest) {
        const char *key = csw_arena_printf(arena, "channel.%s", strsep(&rest, "="));
        csw_config_set_text(config, key, strsep(&rest, " "), 1);
    }
    csw_error error = {0};
    csw_channel *channel = NULL;
    if (csw_channel_resolve(config, &error) || csw_channel_create(config, &channel, &error)) {
        fprintf(stderr, "%s: %s\n", text, error.message);
        exit(EXIT_FAILURE);
    }
    return channel;
}

static void time_capacity(const char *text) {
    csw_channel *channel = channel_of(text);
    csw_reference r;
    const clock_t start = clock();
    csw_reference_compute(channel, &r);
    printf("| `%s` | %.8f | %.0e | %d | %s | %.3f |\n", text, r.lower_nats,
           r.upper_nats - r.lower_nats, r.points, r.method, seconds_since(start));
    csw_channel_free(channel);
}

/* Random probabilities on pieces that tile [0, span], or on random points of that square. */
static csw_distribution random_input(csw_rng *rng, int dim, int count, double span) {
    double *x = CSW_NEW(arena, double, dim *count + 1), *p = CSW_NEW(arena, double, count);
    double total = 0;
    for (int i = 0; i <= dim * count; i++)
        x[i] = span * (dim == 1 ? (double)i / count : csw_rng_uniform(rng));
    for (int k = 0; k < count; k++)
        total += p[k] = 1 + csw_rng_uniform(rng) / 10;
    for (int k = 0; k < count; k++)
        p[k] /= total;
    return (csw_distribution){
        dim == 1 ? CSW_PIECES : CSW_ATOMS, dim, count, x, x + (dim == 1), p, 0};
}

static void time_input(const char *text, int count, double span) {
    enum { CALLS = 100000 };
    csw_channel *channel = channel_of(text);
    const csw_sampler *sampler = &channel->sampler;
    const int dim = sampler->x_dim / sampler->users;
    csw_rng rng = csw_rng_stream(0, 0);
    const csw_distribution inputs[] = {random_input(&rng, dim, count, span),
                                       random_input(&rng, dim, count, span)};
    clock_t start = clock();
    const double mi = csw_reference_input_mi(channel, inputs);
    printf("| `%s` | %d | %g | %.4f | %.1f |", channel->type->about.name, count, span, mi,
           1e3 * seconds_since(start));
    start = clock();
    const csw_marginal *marginal = csw_marginal_create(arena, channel, inputs);
    if (marginal) {
        printf(" %.1f |", 1e3 * seconds_since(start));
        double *y = CSW_NEW(arena, double, CALLS * sampler->y_dim);
        for (int i = 0; i < CALLS; i++)
            sampler->sample(sampler->self, &rng, 1, inputs->low + dim * csw_rng_below(&rng, count),
                            y + i * sampler->y_dim);
        start = clock();
        for (int i = 0; i < CALLS; i++)
            csw_marginal_log_density(marginal, y + i * sampler->y_dim);
        printf(" %.0f |\n", 1e9 * seconds_since(start) / CALLS);
    } else {
        printf(" | |\n");
    }
    csw_channel_free(channel);
}

int main(void) {
    arena = csw_arena_create();
    const char *channels[] = {"peak_awgn peak=3",
                              "peak_awgn peak=35",
                              "peak_awgn peak=100",
                              "peak_awgn peak=4000",
                              "peak_awgn peak=10000",
                              "optical mean=1",
                              "optical mean=10",
                              "optical mean=100",
                              "optical mean=1000",
                              "poisson peak=1000",
                              "poisson mean=10",
                              "poisson mean=100000",
                              "poisson mean=1000000",
                              "complex_peak_awgn peak=4",
                              "rayleigh power=10",
                              "quantized_awgn power=10 thresholds=[-2,0,2]",
                              "optical_mac mean1=1 mean2=1",
                              "optical_mac mean1=10 mean2=10"};
    puts(
        "| channel | lower, nats | width | points | method | seconds |\n|---|---|---|---|---|---|");
    for (int c = 0; c < CSW_LENGTH(channels); c++)
        time_capacity(channels[c]);

    puts("\n| channel | pieces or atoms | span | MI, nats | MI, ms | output law, ms | ln q(y), ns "
         "|\n"
         "|---|---|---|---|---|---|---|");
    const char *users[] = {"optical mean=1", "poisson mean=1", "complex_peak_awgn peak=1",
                           "rayleigh power=1", "optical_mac mean1=1 mean2=1"};
    for (int c = 0; c < CSW_LENGTH(users); c++) {
        time_input(users[c], 16, 10);
        time_input(users[c], 1024, 10);
        time_input(users[c], 1024, 1e4);
        time_input(users[c], 1024, 1e8);
    }
    csw_arena_free(arena);
    return 0;
}

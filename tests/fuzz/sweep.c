/* A libFuzzer target: any bytes, as a sweep file. Seed it with sweeps/. */
#include "plan/sweep.h"

#include "base/system.h"
#include "file.h"
#include "plan/grammar.h"
#include "plan/parameters.h"

#include <string.h>

/* A large sweep is only slow, and a plugin would run whatever library the bytes name. */
static bool is_tame(csw_arena *arena, const char *path) {
    size_t size;
    const char *text = csw_file_load(arena, path, SIZE_MAX, &size);
    const csw_node *root;
    csw_grammar sweep;
    csw_error error;
    if (csw_tree_parse(arena, &text, size, &root, &error) != CSW_OK ||
        csw_grammar_read(arena, root, &sweep, &error) != CSW_OK)
        return true;
    double jobs = 0;
    for (int i = 0; i < sweep.count; i++)
        jobs += sweep.experiments[i].settings->count * sweep.experiments[i].seeds->count;
    return jobs <= 50 && !strstr(text, ".so");
}

/* Whatever is accepted must resolve again, from its stored text, to the same id. */
static void exercise(const csw_plan *plan) {
    csw_resolver resolver = {0};
    csw_error error;
    for (int i = 0; i < plan->setups; i++)
        if (csw_resolver_load(&resolver, plan->setup[i].text, true, plan->setup[i].id, &error) !=
            CSW_OK)
            abort();
    csw_resolver_free(&resolver);
    csw_parameters_collect(plan->arena, plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    csw_plan *plan = csw_plan_create();
    csw_error error = {0};
    if (is_tame(plan->arena, path)) {
        const csw_status status = csw_sweep_read(plan, path, false, &error);
        if (status == CSW_OK)
            exercise(plan);
        else if (status != CSW_BAD_INPUT || !strstr(error.message, path))
            abort();
    }
    csw_plan_free(plan);
    return 0;
}

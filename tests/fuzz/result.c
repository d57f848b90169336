/* A libFuzzer target: any bytes, as a result file. Seed it with tests/cli/format-1.hdf5, and set
   ASAN_OPTIONS=detect_leaks=0, since HDF5 leaks when it refuses a file. */
#include "file.h"
#include "plan/parameters.h"
#include "store/results.h"
#include "store/store.h"
#include "store/summary.h"

#include <string.h>

/* Whatever is accepted must be readable throughout. */
static void exercise(csw_results *results) {
    static csw_result arrays;
    const csw_plan *plan = results->plan;
    csw_error error;
    for (int row = 0; row < plan->jobs; row++)
        if (results->outcome[row].status != CSW_PENDING &&
            csw_results_arrays(results, CSW_JOB_ROW, row, &arrays, &error) != CSW_OK)
            abort();
    csw_summary *summaries = csw_summarise(plan, results->outcome, results->bracket);
    csw_census_count(plan, summaries);
    free(summaries);
    csw_parameters_collect(plan->arena, plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    csw_store_start();
    csw_results *results;
    csw_error error = {0};
    if (csw_results_open(path, &results, &error) == CSW_OK)
        exercise(results);
    else if (!strstr(error.message, path))
        abort();
    csw_results_free(results);
    return 0;
}

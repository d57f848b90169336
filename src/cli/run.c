#include "run/run.h"

#include "base/system.h"
#include "cli/notice.h"
#include "cli/progress.h"
#include "cli/summary.h"

enum { MOST_WARNINGS = 20, MOST_ROWS = 200 };

typedef struct {
    const csw_arguments *arguments;
    const char *output;
    const csw_kernel *kernel;
    csw_progress progress;
    int warnings;
    bool unfinished;
} watcher;

static void begin(void *context, const csw_agenda *agenda, int jobs_to_run, int damaged,
                  int ranks) {
    const watcher *s = context;
    if (damaged)
        csw_notice("warning: %s was damaged: redoing %s whose checksum failed", s->output,
                   csw_phrase_count(damaged, "row").text);
    csw_notice_channels(agenda->wanted);
    if (!s->arguments->quiet)
        csw_notice("%s: %s, %d to run on %s (%s kernels)", s->output,
                   csw_phrase_count(agenda->wanted->jobs, "job").text, jobs_to_run,
                   csw_phrase_count(ranks, "rank").text, s->kernel->name);
}

static void referenced(void *context, const csw_agenda *agenda) {
    watcher *s = context;
    csw_progress_clear(&s->progress);
    csw_notice_ceilings(agenda->wanted, agenda->results->plan, agenda->results->bracket);
}

static void progress(void *context, const csw_census *census, double seconds_left) {
    watcher *s = context;
    if (!s->arguments->quiet)
        csw_progress_show(&s->progress, census, seconds_left);
}

static void warn(void *context, const char *message) {
    watcher *s = context;
    csw_progress_clear(&s->progress);
    if (++s->warnings <= MOST_WARNINGS)
        csw_notice("warning: %s%s", message,
                   s->warnings == MOST_WARNINGS ? " (no more warnings are printed)" : "");
}

static void end(void *context, const csw_agenda *agenda) {
    watcher *s = context;
    csw_results *results = agenda->results;
    int count[CSW_STATUSES] = {0};
    for (int i = 0; i < agenda->wanted->jobs; i++) {
        const int row = csw_index_find(&results->plan->job_index, agenda->wanted->job[i].id);
        count[row < 0 ? CSW_PENDING : results->outcome[row].status]++;
    }
    s->unfinished = count[CSW_PENDING];
    csw_progress_clear(&s->progress);
    csw_notice_versions(results);
    if (count[CSW_DIVERGED] || count[CSW_CRASHED])
        csw_notice("warning: %d diverged and %d crashed: `capsweep export` gives each cause, and "
                   "--retry-failed runs them again",
                   count[CSW_DIVERGED], count[CSW_CRASHED]);
    if (s->arguments->quiet)
        return;
    const bool brief = results->plan->setups <= MOST_ROWS && results->plan->labels <= MOST_ROWS;
    csw_notice("%d/%d done after %s%s", count[CSW_DONE], agenda->wanted->jobs,
               csw_phrase_time(csw_clock_seconds() - s->progress.start).text,
               s->unfinished ? "; stopped: the same command resumes"
               : brief       ? ""
                             : "; `capsweep summary` prints the table");
    csw_error error;
    if (brief && !s->unfinished && csw_summary_print(results, s->arguments, &error) != CSW_OK)
        warn(s, error.message);
}

static int run(const csw_arguments *a, csw_error *error) {
    watcher s = {
        .arguments = a, .output = csw_arguments_output(a), .progress = csw_progress_start()};
    CSW_TRY(csw_kernel_choose(a->kernel, &s.kernel, error));
    const csw_run_options options = {.sweep = a->operands[0],
                                     .output = s.output,
                                     .part = a->part,
                                     .kernel = s.kernel,
                                     .max_seconds = a->max_seconds,
                                     .checkpoint_seconds = a->checkpoint_seconds,
                                     .observer = {&s, begin, referenced, progress, warn, end}};
    const csw_status status = csw_run(&options, error);
    csw_progress_clear(&s.progress);
    return status == CSW_OK && s.unfinished ? CSW_EXIT_STOPPED : (int)status;
}

const csw_command csw_run_command = {
    "run",
    "SWEEP.yaml",
    "Run the jobs that the result file lacks",
    "Start it alone, or under mpirun or srun. The result file is SWEEP.h5 in the current\n"
    "folder unless -o names another. The same command resumes, and an edited sweep adds\n"
    "its new jobs. --max-time, SIGUSR1 and SIGUSR2 stop it cleanly, with exit code 75.",
    1,
    1,
    "output max-time checkpoint-every kernel retry-failed shard skip quiet",
    run};

#include "cli/progress.h"

#include "base/buffer.h"
#include "base/stats.h"
#include "base/system.h"
#include "cli/notice.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

csw_progress csw_progress_start(void) {
    return (csw_progress){
        .terminal = isatty(STDERR_FILENO), .logged = -1, .start = csw_clock_seconds()};
}

/* Lines thin out as the run goes on, so that a night's log stays short. */
static bool line_is_due(const csw_progress *p, int finished, double now) {
    return finished != p->logged && now - p->logged_at >= csw_clamp((now - p->start) / 10, 1, 300);
}

void csw_progress_show(csw_progress *p, const csw_census *census, double seconds_left) {
    static const char full[] = "========================";
    const int width = sizeof full - 1, finished = census->jobs - census->count[CSW_PENDING];
    const double now = csw_clock_seconds();
    if (!census->count[CSW_PENDING] || (!p->terminal && !line_is_due(p, finished, now)))
        return;
    csw_buffer line = {0};
    csw_buffer_printf(&line, "%d/%d done", census->count[CSW_DONE], census->jobs);
    for (int status = CSW_DIVERGED; status < CSW_STATUSES; status++)
        if (census->count[status])
            csw_buffer_printf(&line, ", %d %s", census->count[status], csw_status_names[status]);
    csw_buffer_printf(&line, ", about %s left", csw_phrase_time(seconds_left).text);
    if (p->terminal)
        fprintf(stderr, "\r[%-*.*s] %s\033[K", width,
                (int)((double)width * finished / census->jobs), full, line.text);
    else
        fprintf(stderr, "%s\n", line.text);
    free(line.text);
    p->drawn = p->terminal;
    p->logged = finished;
    p->logged_at = now;
}

void csw_progress_clear(csw_progress *p) {
    if (p->drawn)
        fputs("\r\033[K", stderr);
    p->drawn = false;
}

/* Y = X + Z. While a file named "armed" exists, it raises the signal `how`, or exits if that is
   negative, in a job's process. With a file named "hair-trigger", it does so in any process. */
#include <capsweep/plugin.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A job's process is a fork of the program, and so has its parent's name. */
static bool in_job(void) {
    char path[40], name[16] = "";
    snprintf(path, sizeof path, "/proc/%d/comm", (int)getppid());
    FILE *file = fopen(path, "r");
    const bool read = file && fgets(name, sizeof name, file);
    if (file)
        fclose(file);
    return read && strcmp(name, "capsweep\n") == 0;
}

static void sample(const double *constants, csw_random *random, const double *x, double *y) {
    const int how = (int)constants[0];
    if (how && access("armed", F_OK) == 0 && (in_job() || access("hair-trigger", F_OK) == 0)) {
        if (how < 0)
            _exit(0);
        raise(how);
    }
    *y = *x + random->normal(random);
}

const csw_plugin capsweep_plugin = {.abi = CSW_PLUGIN_ABI, .constants = {"how"}, .sample = sample};

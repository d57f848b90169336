/* The system's record lock decides where it can. Some cluster file systems have none, or one that
   other nodes do not see, so the holder also names itself in the file and keeps its time fresh. */
#include "store/lock.h"

#include "base/arena.h"
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { RENEW_SECONDS = 5, LEASE_SECONDS = 60 };

struct csw_lock {
    char path[PATH_MAX + 8];
    int file;
    double renewed;
};

static csw_holder myself(int ranks) {
    csw_holder holder = {.process = getpid(), .ranks = ranks};
    gethostname(holder.host, sizeof holder.host - 1);
    return holder;
}

/* Reads "process ranks host". */
static bool read_holder(int file, csw_holder *holder) {
    char line[sizeof holder->host + 32] = "", *rest;
    *holder = (csw_holder){.host = "an unknown host", .ranks = 1};
    if (pread(file, line, sizeof line - 1, 0) <= 0)
        return false;
    const long process = strtol(line, &rest, 10), ranks = strtol(rest, &rest, 10);
    if (process <= 0 || ranks <= 0 || ranks > INT_MAX || *rest++ != ' ')
        return false;
    *holder = (csw_holder){.process = process, .ranks = (int)ranks};
    snprintf(holder->host, sizeof holder->host, "%.*s", (int)strcspn(rest, "\n"), rest);
    return true;
}

/* Whether a holder that the record lock does not show may still be alive. */
static bool leased(int file, bool locks_work, csw_holder *holder) {
    struct stat about;
    if (!read_holder(file, holder) || fstat(file, &about) != 0)
        return false;
    if (strcmp(holder->host, myself(0).host) != 0)
        return difftime(time(NULL), about.st_mtime) < LEASE_SECONDS;
    return !locks_work && (kill((pid_t)holder->process, 0) == 0 || errno == EPERM);
}

static bool is_named(int file, const char *path) {
    struct stat opened, named;
    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

static csw_status acquire(csw_lock *lock, const char *path, int ranks, csw_error *error) {
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return CSW_FAIL(error, CSW_FAILED, "cannot write %s: %s", path, strerror(errno));
    do { /* again if the last holder removed the file that we opened */
        if (lock->file >= 0)
            close(lock->file);
        lock->file = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (lock->file < 0)
            return CSW_FAIL(error, CSW_FAILED, "cannot write %s: %s", lock->path, strerror(errno));
        const bool locked = fcntl(lock->file, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
        const bool taken = !locked && (errno == EACCES || errno == EAGAIN);
        csw_holder holder;
        if (leased(lock->file, locked, &holder) || taken)
            return CSW_FAIL(error, CSW_FAILED, "%s is in use by another run (process %ld on %s)%s",
                            path, holder.process, holder.host,
                            taken ? "" : "; if that has died, its lock lapses within a minute");
    } while (!is_named(lock->file, lock->path));
    const csw_holder me = myself(ranks);
    if (ftruncate(lock->file, 0) == 0 &&
        dprintf(lock->file, "%ld %d %s\n", me.process, me.ranks, me.host) > 0 &&
        fsync(lock->file) == 0)
        return CSW_OK;
    csw_error_set(error, 0, "cannot write %s: %s", lock->path, strerror(errno));
    unlink(lock->path);
    return CSW_FAILED;
}

csw_status csw_lock_take(const char *path, int ranks, csw_lock **lock, csw_error *error) {
    csw_lock attempt = {.file = -1};
    snprintf(attempt.path, sizeof attempt.path, "%s.lock", path);
    const csw_status status = acquire(&attempt, path, ranks, error);
    *lock = status == CSW_OK ? memcpy(csw_resize(NULL, 1, sizeof attempt), &attempt, sizeof attempt)
                             : NULL;
    if (status != CSW_OK && attempt.file >= 0)
        close(attempt.file);
    return status;
}

void csw_lock_renew(csw_lock *lock) {
    const double now = csw_clock_seconds();
    if (now - lock->renewed >= RENEW_SECONDS) {
        futimens(lock->file, NULL);
        lock->renewed = now;
    }
}

void csw_lock_release(csw_lock *lock) {
    if (!lock)
        return;
    if (is_named(lock->file, lock->path))
        unlink(lock->path);
    close(lock->file);
    free(lock);
}

bool csw_lock_held(const char *path, csw_holder *holder) {
    char name[PATH_MAX + 8];
    snprintf(name, sizeof name, "%s.lock", path);
    const int file = open(name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct flock probe = {.l_type = F_WRLCK};
    const bool locks_work = fcntl(file, F_GETLK, &probe) == 0;
    const bool held = leased(file, locks_work, holder) || (locks_work && probe.l_type != F_UNLCK);
    close(file);
    return held;
}

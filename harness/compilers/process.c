/* Spawns a compiler in a process group of its own, keeps what it prints, and ends it if it hangs.
 */
#include "harness/compilers/process.h"

#include "harness/base/memory.h"
#include "harness/base/time_limit.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LOG_SIZE = 1 << 18, CHUNK_SIZE = 4096, POLL_MILLISECONDS = 50 };
/* A shell exits with these; to the second it adds a signal's number. */
enum { EXIT_CODE_NOT_RUN = 127, EXIT_CODE_SIGNALS = 128 };

void result_explain(compile_result *result, compile_outcome outcome, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    char *before = result->log;
    bool open_line = before != NULL && *before != '\0' && !ends_with(before, "\n");
    result->log =
        format_string("%s%s%s\n", before != NULL ? before : "", open_line ? "\n" : "", line);
    result->outcome = outcome;
    free(before);
}

/* The signal that ended it, or a process that it ran, as a shell or nvcc tells that; or 0. */
static int fatal_signal(int status, const char *log) {
    static const char mark[] = "died due to signal ";
    if (!WIFEXITED(status)) {
        return WTERMSIG(status);
    }
    const int code = WEXITSTATUS(status);
    if (code > EXIT_CODE_SIGNALS && code <= EXIT_CODE_SIGNALS + SIGSYS) {
        return code - EXIT_CODE_SIGNALS;
    }
    const char *told = code != 0 && log != NULL ? strstr(log, mark) : NULL;
    return told != NULL ? (int)strtol(told + strlen(mark), NULL, 10) : 0;
}

void process_judge_end(int status, compile_result *result) {
    const int number = fatal_signal(status, result->log);
    if (number == 0) {
        int code = WEXITSTATUS(status);
        result->outcome = code == 0                   ? COMPILE_DONE
                          : code == EXIT_CODE_NOT_RUN ? COMPILE_NOT_STARTED
                                                      : COMPILE_REFUSED;
        return;
    }
    switch (number) {
    case SIGXCPU:
    case SIGPROF:
        result_explain(result, COMPILE_HUNG, "it used up its CPU time");
        break;
    case SIGKILL:
    case SIGTERM:
    case SIGINT:
    case SIGHUP:
    case SIGXFSZ:
        result_explain(result, COMPILE_NOT_STARTED, "it was stopped from outside, by signal %d",
                       number);
        break;
    default:
        result_explain(result, COMPILE_CRASHED, "it died of signal %d", number);
    }
}

/* ptxas is about 9% faster when its heap has huge pages. The caller frees the array. */
static char **compiler_environment(void) {
    static char huge_pages[] =
        "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432";
    size_t count = 0;
    while (environ[count] != NULL) {
        count++;
    }
    char **settings = allocate(count + 2, sizeof *settings);
    settings[0] = huge_pages;
    memcpy(settings + 1, environ, count * sizeof *settings);
    return settings;
}

static int spawn(const string_list *words, const char *folder, int output, pid_t *child) {
    char **line = allocate(words->count + 1, sizeof *line);
    memcpy(line, words->items, words->count * sizeof *line);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char **settings = compiler_environment();
    int error = posix_spawn(child, line[0], &actions, &attributes, line, settings);
    free(settings);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(line);
    return error;
}

/* With these a compiler that loops ends by itself, even if this process is killed first. */
static void limit(pid_t child, double seconds) {
    rlim_t whole = (rlim_t)ceil(seconds);
    (void)prlimit(child, RLIMIT_CPU, &(struct rlimit){whole, whole + 2}, NULL);
    (void)prlimit(child, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL);
}

/* The kernel's own limit counts only whole seconds. */
static void enforce_cpu_limit(pid_t child, double seconds) {
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(child, &clock) == 0 && clock_gettime(clock, &used) == 0 &&
        (double)used.tv_sec + (double)used.tv_nsec * 1e-9 > seconds) {
        (void)kill(-child, SIGXCPU);
    }
}

/* False if the output has not ended in time. */
static bool read_log(int descriptor, pid_t child, double cpu_seconds, time_limit *wait,
                     compile_result *result) {
    size_t size = 0;
    struct pollfd waiting = {.fd = descriptor, .events = POLLIN};
    while (!time_limit_passed(wait)) {
        if (poll(&waiting, 1, POLL_MILLISECONDS) <= 0) {
            enforce_cpu_limit(child, cpu_seconds);
            continue;
        }
        char chunk[CHUNK_SIZE];
        ssize_t got = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk));
        if (got <= 0) {
            return true;
        }
        if (size < MAX_LOG_SIZE) {
            result->log = reallocate(result->log, size + (size_t)got + 1, 1);
            memcpy(result->log + size, chunk, (size_t)got);
            size += (size_t)got;
            result->log[size] = '\0';
        }
    }
    return false;
}

/* A process closes its output just before it ends, so the first pauses are short. */
static bool ends_in_time(pid_t child, time_limit *wait) {
    for (useconds_t pause = 20; !time_limit_passed(wait); pause += pause < 5000 ? pause : 0) {
        siginfo_t about = {0};
        if (waitid(P_PID, (id_t)child, &about, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            about.si_pid != 0) {
            return true;
        }
        (void)usleep(pause);
    }
    return false;
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

void process_run(const string_list *words, const char *folder, double seconds,
                 compile_result *result) {
    *result = (compile_result){.log = copy_string("")};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        result_explain(result, COMPILE_NOT_STARTED, "cannot make a pipe: %s", strerror(errno));
        return;
    }
    pid_t child = 0;
    int error = spawn(words, folder, ends[1], &child);
    close(ends[1]);
    if (error != 0) {
        close(ends[0]);
        result_explain(result, COMPILE_NOT_STARTED, "cannot run %s: %s", words->items[0],
                       strerror(error));
        return;
    }
    limit(child, seconds);
    time_limit wait = time_limit_begin(seconds * CLOCK_SECONDS_PER_CPU_SECOND);
    bool ended = read_log(ends[0], child, seconds, &wait, result) && ends_in_time(child, &wait);
    close(ends[0]);
    if (!ended) {
        (void)kill(-child, SIGKILL);
    }
    int status = 0;
    struct rusage used = {0};
    bool reaped = TEMP_FAILURE_RETRY(wait4(child, &status, 0, &used)) == child;
    result->cpu_seconds = seconds_of(used.ru_utime) + seconds_of(used.ru_stime);
    mend_utf8(result->log);
    if (!ended) {
        result_explain(result, COMPILE_HUNG, "it had not finished after %g s",
                       seconds * CLOCK_SECONDS_PER_CPU_SECOND);
    } else if (!reaped) {
        result_explain(result, COMPILE_NOT_STARTED, "cannot tell how it ended");
    } else {
        process_judge_end(status, result);
    }
}

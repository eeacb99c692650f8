/* Starts workers, talks to them with a deadline, and tells exit, signal and timeout apart. */
#include "harness/worker/supervisor.h"

#include "harness/base/memory.h"
#include "harness/base/system.h"
#include "harness/base/time_limit.h"
#include "harness/core/device.h"
#include "harness/worker/gpu_turn.h"
#include "harness/worker/spawn.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100, MAX_GREETING = 64 << 20 };

/* Returns false when there was nothing to read. */
static bool drain_output(worker *child) {
    char bytes[4096];
    ssize_t got = child->output >= 0 ? read(child->output, bytes, sizeof bytes - 1) : -1;
    if (got == 0) {
        (void)close(child->output);
        child->output = -1;
    } else if (got > 0) {
        bytes[got] = '\0';
        format_append(child->printed, sizeof child->printed, "%s", bytes);
        if (child->recipe->show_output) {
            (void)fwrite(bytes, 1, (size_t)got, stderr);
        }
    }
    return got > 0;
}

/* It is left unreaped, so that its number cannot pass to another process before worker_end. */
static bool has_ended(const worker *child, siginfo_t *ending) {
    *ending = (siginfo_t){0};
    return waitid(P_PID, (id_t)child->process, ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           ending->si_pid != 0;
}

static void await_end(worker *child, double seconds, siginfo_t *ending) {
    time_limit limit = time_limit_begin(seconds);
    while (!has_ended(child, ending) && !time_limit_passed(&limit)) {
        if (!drain_output(child)) {
            (void)usleep(1000);
        }
    }
    drain_output(child);
}

void worker_end(worker *child, double seconds) {
    gpu_turn_forget(child);
    if (child->process == 0) {
        return;
    }
    siginfo_t ending;
    await_end(child, seconds, &ending);
    (void)kill(-child->process, SIGKILL);
    (void)kill(child->process, SIGKILL);
    (void)waitpid(child->process, NULL, 0);
    (void)close(child->socket);
    if (child->output >= 0) {
        (void)close(child->output);
    }
    child->process = 0;
}

void worker_dismiss(worker *child) {
    const worker_request stop = {.kind = REQUEST_STOP};
    if (child->process != 0) {
        (void)send(child->socket, &stop, sizeof stop, MSG_NOSIGNAL | MSG_DONTWAIT);
    }
}

static status report_interruption(problem *why) {
    problem_set(why, "the run was interrupted");
    return STATUS_NOT_RUN;
}

static status explain_exit(worker *child, problem *why) {
    siginfo_t ending;
    await_end(child, 5, &ending);
    if (interrupted()) {
        return report_interruption(why);
    }
    if (ending.si_pid != 0 && ending.si_code != CLD_EXITED &&
        signal_is_from_outside(ending.si_status)) {
        problem_set(why, "the worker was ended from outside, by signal %d (%s)%s", ending.si_status,
                    strsignal(ending.si_status),
                    ending.si_status == SIGKILL ? "; the machine may have run out of memory" : "");
        return STATUS_NOT_RUN;
    }
    if (ending.si_pid == 0) {
        problem_set(why, "the worker broke off the conversation");
    } else if (ending.si_code == CLD_EXITED) {
        problem_set(why, "the worker exited with status %d before it answered", ending.si_status);
    } else {
        problem_set(why, "the worker died of signal %d (%s)", ending.si_status,
                    strsignal(ending.si_status));
    }
    if (child->printed[0] != '\0') {
        format_append(why->text, sizeof why->text, "; it printed: %s", child->printed);
    }
    return STATUS_CRASH;
}

static status receive(worker *child, void *bytes, size_t size, double seconds, problem *why) {
    time_limit limit = time_limit_begin(seconds);
    for (size_t done = 0; done < size;) {
        struct pollfd watched[] = {{child->socket, POLLIN, 0}, {child->output, POLLIN, 0}};
        (void)poll(watched, COUNT_OF(watched), POLL_MILLISECONDS);
        if (watched[1].revents != 0) {
            drain_output(child);
        }
        ssize_t got = recv(child->socket, (char *)bytes + done, size - done, MSG_DONTWAIT);
        siginfo_t ending;
        const bool late = time_limit_passed(&limit);
        if (got > 0) {
            done += (size_t)got;
        } else if (got == 0 || errno != EAGAIN || has_ended(child, &ending)) {
            return explain_exit(child, why);
        } else if (interrupted()) {
            return report_interruption(why);
        } else if (late) {
            problem_set(why, "no answer within %.3g s", seconds);
            return STATUS_TIMEOUT;
        }
    }
    return STATUS_PASS;
}

static status read_greeting(worker *child, double seconds, cJSON **greeting, problem *why) {
    char ready = 0;
    if (receive(child, &ready, sizeof ready, seconds, why) != STATUS_PASS) {
        return STATUS_NOT_RUN; /* none of a subject's code has run yet */
    }
    uint64_t length = 0;
    status outcome = receive(child, &length, sizeof length, seconds, why);
    if (outcome != STATUS_PASS) {
        return outcome;
    }
    if (length > MAX_GREETING) {
        problem_set(why, "the worker sent nonsense");
        return STATUS_CRASH;
    }
    char *text = allocate(length, 1);
    outcome = receive(child, text, length, seconds, why);
    if (outcome == STATUS_PASS && greeting != NULL) {
        *greeting = json_parse(text, length, why);
        outcome = *greeting != NULL ? STATUS_PASS : STATUS_CRASH;
        if (device_read(json_get(*greeting, "device")).exclusive) {
            gpu_turns_begin();
        }
    }
    free(text);
    return outcome;
}

status worker_start(worker *child, double seconds, cJSON **greeting, problem *why) {
    /* Loading an interpreter or a large library can take longer than any case. */
    const double least_seconds = 60;
    if (!worker_spawn(child, why)) {
        return STATUS_NOT_RUN;
    }
    status outcome =
        read_greeting(child, seconds > least_seconds ? seconds : least_seconds, greeting, why);
    if (outcome != STATUS_PASS) {
        problem_within(why, "while starting");
        worker_end(child, 0);
    }
    return outcome;
}

status worker_ask(worker *child, worker_request *request, reply *answer, double seconds,
                  problem *why) {
    if (interrupted()) {
        return report_interruption(why);
    }
    status outcome = child->process != 0 ? STATUS_PASS : worker_start(child, seconds, NULL, why);
    if (outcome != STATUS_PASS) {
        return outcome;
    }
    request->serial = ++child->serial;
    child->printed[0] = '\0';
    bool sent = send(child->socket, request, sizeof *request, MSG_NOSIGNAL) == sizeof *request;
    if (part_of_sweep(request)) {
        spin_until_readable(child->socket, SWEEP_POLL_SECONDS);
    }
    outcome =
        sent ? receive(child, answer, sizeof *answer, seconds, why) : explain_exit(child, why);
    if (outcome == STATUS_PASS && answer->serial != request->serial) {
        problem_set(why, "the worker sent nonsense");
        outcome = STATUS_CRASH;
    }
    if (outcome != STATUS_PASS) {
        worker_end(child, 0);
        return outcome;
    }
    answer->path[sizeof answer->path - 1] = '\0';
    answer->message[sizeof answer->message - 1] = '\0';
    answer->overrun[sizeof answer->overrun - 1] = '\0';
    return outcome;
}

cJSON *worker_describe_gpu(int device, bool show_output, double seconds, problem *why) {
    worker_recipe recipe = {.show_output = show_output};
    char flag[32];
    format_into(flag, sizeof flag, "--device=%d", device);
    string_list_add(&recipe.arguments, flag);
    string_list_add(&recipe.arguments, "--describe-gpu");
    worker child = {.recipe = &recipe};
    cJSON *greeting = NULL;
    cJSON *described = NULL;
    if (worker_start(&child, seconds, &greeting, why) == STATUS_PASS) {
        described = cJSON_DetachItemFromObjectCaseSensitive(greeting, "device");
        problem_set(why, "%s", json_string(greeting, "error"));
    }
    worker_end(&child, 0);
    cJSON_Delete(greeting);
    string_list_free(&recipe.arguments);
    return described;
}

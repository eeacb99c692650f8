/* The parent's side of the compilers that are libraries. Loading one takes far longer than a small
 * compilation, so the servers that hold them are kept, and lent to one thread at a time. */
#include "harness/base/memory.h"
#include "harness/base/system.h"
#include "harness/base/time_limit.h"
#include "harness/base/tree.h"
#include "harness/compilers/kinds.h"
#include "harness/compilers/process.h"
#include "harness/compilers/server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    START_SECONDS = 120,
    REQUESTS_PER_SERVER = 500, /* the libraries leak */
    MAX_IDLE_SERVERS = 64,
    MAX_DRIVER_SERVERS = 4, /* each holds a context, and so some hundred MiB of the GPU's memory */
    POLL_MILLISECONDS = 200
};

typedef struct server {
    char *path;
    pid_t process;
    int socket;
    unsigned requests;
} server;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t driver_is_free;
    server idle[MAX_IDLE_SERVERS]; /* the longest unused comes first */
    size_t idle_count;
    size_t busy_drivers;
    int gpu;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .driver_is_free = PTHREAD_COND_INITIALIZER};

typedef enum talk { TALK_DONE, TALK_CLOSED, TALK_LATE } talk;

void compiler_choose_gpu(int ordinal) {
    pool.gpu = ordinal;
}

static talk transfer(const server *child, void *bytes, size_t size, bool sending,
                     time_limit *limit) {
    for (size_t done = 0; done < size;) {
        struct pollfd watched = {.fd = child->socket, .events = sending ? POLLOUT : POLLIN};
        (void)poll(&watched, 1, POLL_MILLISECONDS);
        char *rest = (char *)bytes + done;
        ssize_t moved = sending
                            ? send(child->socket, rest, size - done, MSG_DONTWAIT | MSG_NOSIGNAL)
                            : recv(child->socket, rest, size - done, MSG_DONTWAIT);
        if (moved > 0) {
            done += (size_t)moved;
        } else if (moved == 0 || (errno != EAGAIN && errno != EINTR)) {
            return TALK_CLOSED;
        } else if (time_limit_passed(limit)) {
            return TALK_LATE;
        }
    }
    return TALK_DONE;
}

/* Returns its status. One that closed its socket is dying already, and keeps its own cause. */
static int end_server(server *child) {
    int status = 0;
    (void)kill(child->process, SIGKILL);
    (void)TEMP_FAILURE_RETRY(waitpid(child->process, &status, 0));
    close(child->socket);
    free(child->path);
    *child = (server){0};
    return status;
}

static int spawn(const char *path, bool describe, server *child) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return errno;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    char *program = program_path();
    char device[32];
    format_into(device, sizeof device, "--device=%d", pool.gpu);
    const char *words[] = {program, COMPILE_SERVER_COMMAND,         path,
                           device,  describe ? "--describe" : NULL, NULL};
    int error =
        posix_spawn(&child->process, program, &actions, NULL, (char *const *)words, environ);
    free(program);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) {
        close(ends[0]);
        return error;
    }
    child->socket = ends[0];
    child->path = copy_string(path);
    return 0;
}

/* `described` may be NULL, which is quicker. */
static bool start_server(const char *path, server *child, compiler *described, problem *why) {
    *child = (server){0};
    int error = spawn(path, described != NULL, child);
    if (error != 0) {
        *child = (server){0};
        return problem_set(why, "cannot start a process for %s: %s", path, strerror(error));
    }
    server_greeting greeting;
    time_limit limit = time_limit_begin(START_SECONDS);
    talk heard = transfer(child, &greeting, sizeof greeting, false, &limit);
    if (heard != TALK_DONE || !greeting.loaded) {
        end_server(child);
        return problem_set(why, "%s: %s", path,
                           heard == TALK_DONE   ? greeting.why.text
                           : heard == TALK_LATE ? "loading it does not finish"
                                                : "loading it ends the process");
    }
    if (described != NULL) {
        *described = greeting.tool;
    }
    return true;
}

static server remove_idle(size_t place) {
    server taken = pool.idle[place];
    pool.idle_count--;
    memmove(&pool.idle[place], &pool.idle[place + 1], (pool.idle_count - place) * sizeof taken);
    return taken;
}

/* All zeros if there is none. Every call needs one of give_back. */
static server borrow(const char *path) {
    server taken = {0};
    pthread_mutex_lock(&pool.lock);
    if (same_string(path, COMPILER_DRIVER_NAME)) {
        while (pool.busy_drivers == MAX_DRIVER_SERVERS) {
            pthread_cond_wait(&pool.driver_is_free, &pool.lock);
        }
        pool.busy_drivers++;
    }
    for (size_t i = pool.idle_count; i > 0 && taken.process == 0; i--) {
        if (same_string(pool.idle[i - 1].path, path)) {
            taken = remove_idle(i - 1);
        }
    }
    pthread_mutex_unlock(&pool.lock);
    return taken;
}

static void give_back(const char *path, server child) {
    server spare = {0};
    pthread_mutex_lock(&pool.lock);
    if (same_string(path, COMPILER_DRIVER_NAME)) {
        pool.busy_drivers--;
        pthread_cond_signal(&pool.driver_is_free);
    }
    if (child.requests >= REQUESTS_PER_SERVER) {
        spare = child;
    } else if (child.process != 0) {
        if (pool.idle_count == MAX_IDLE_SERVERS || pool.idle_count >= 2 * core_count()) {
            spare = remove_idle(0);
        }
        pool.idle[pool.idle_count++] = child;
    }
    pthread_mutex_unlock(&pool.lock);
    if (spare.process != 0) {
        end_server(&spare);
    }
}

bool library_identify(compiler *found, problem *why) {
    server child;
    if (!start_server(found->path, &child, found, why)) {
        return false;
    }
    server other = borrow(found->path);
    if (other.process != 0) {
        end_server(&other);
    }
    give_back(found->path, child);
    return true;
}

static talk converse(const server *child, server_request *asked, const char *text,
                     compile_result *result) {
    time_limit limit = time_limit_begin(asked->seconds * CLOCK_SECONDS_PER_CPU_SECOND);
    server_reply reply = {0};
    talk state = transfer(child, asked, sizeof *asked, true, &limit);
    state = state != TALK_DONE ? state : transfer(child, (char *)text, asked->size, true, &limit);
    state = state != TALK_DONE ? state : transfer(child, &reply, sizeof reply, false, &limit);
    if (state != TALK_DONE || reply.size > MAX_MODULE_SIZE || reply.log_size > MAX_MODULE_SIZE) {
        return state != TALK_DONE ? state : TALK_CLOSED;
    }
    *result = (compile_result){reply.outcome, allocate(reply.size + 1, 1), reply.size,
                               allocate(reply.log_size + 1, 1), reply.cpu_seconds};
    state = transfer(child, result->bytes, reply.size, false, &limit);
    return state != TALK_DONE ? state : transfer(child, result->log, reply.log_size, false, &limit);
}

static void ask(server *child, const compile_request *request, const string_list *flags,
                compile_result *result) {
    server_request asked;
    memset(&asked, 0, sizeof asked);
    asked.language = request->language;
    asked.level = request->level;
    asked.stop_at_ptx = request->stop_at_ptx;
    asked.seconds = request->seconds;
    asked.size = strlen(request->text);
    format_into(asked.arch, sizeof asked.arch, "%s", request->arch);
    for (size_t i = 0; i < flags->count; i++) {
        format_append(asked.flags, sizeof asked.flags, "%s\n", flags->items[i]);
    }
    child->requests++;
    talk state = converse(child, &asked, request->text, result);
    if (state == TALK_LATE) {
        end_server(child);
        result_explain(result, COMPILE_HUNG, "it had not finished after %g s",
                       request->seconds * CLOCK_SECONDS_PER_CPU_SECOND);
    } else if (state == TALK_CLOSED) {
        int status = end_server(child);
        if (WIFEXITED(status)) {
            result_explain(result, COMPILE_CRASHED, "it ended its process, with code %d",
                           WEXITSTATUS(status));
        } else {
            process_judge_end(status, result);
        }
    } else if (result->outcome != COMPILE_DONE) {
        /* A library that gave up half way may not be fit to go on. */
        child->requests += same_string(child->path, COMPILER_DRIVER_NAME) ? 0 : REQUESTS_PER_SERVER;
    }
}

void library_run(const compiler *tool, const compile_request *request, const string_list *flags,
                 compile_result *result) {
    server child = borrow(tool->path);
    problem why;
    if (child.process != 0 || start_server(tool->path, &child, NULL, &why)) {
        ask(&child, request, flags, result);
    } else {
        result_explain(result, COMPILE_NOT_STARTED, "%s", why.text);
    }
    give_back(tool->path, child);
    mend_utf8(result->log);
    if (result->outcome != COMPILE_DONE) {
        free(result->bytes);
        result->bytes = NULL;
        result->size = 0;
    }
}

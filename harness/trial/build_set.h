/* The builds that a run takes, with their workers and subjects. */
#ifndef HARNESS_TRIAL_BUILD_SET_H
#define HARNESS_TRIAL_BUILD_SET_H

#include "harness/builds/build.h"
#include "harness/core/device.h"
#include "harness/core/result_facts.h"
#include "harness/trial/settings.h"
#include "harness/worker/supervisor.h"

#include <pthread.h>
#include <stdatomic.h>

/* One subject in one build. */
typedef struct loaded_subject {
    declared_subject declared;
    struct loaded_build *build;
    const char *library; /* its file, as the build lists it */
    bool emulated;
    bool is_repro; /* a line of one: its call starts a process and waits for it */
    bool users_own;
    atomic_int crashes;
    atomic_int timeouts;
    bool paired;        /* some case fits it, in this shard or another */
    atomic_bool judged; /* it has had a result other than `skip` */
    atomic_bool failed;
    atomic_bool stopped; /* it gets no more cases */
    atomic_size_t cases_dropped;
    struct contract_search *search; /* or NULL */
    char latest_case[CASE_ID_SIZE];
} loaded_subject;

enum { LIBRARY_WORKER, REPRO_WORKER, SHARED_WORKERS };

/* One build that runs. The host build has a worker for each thread. A GPU build's threads share one
 * for its libraries, since each holds a context, and one for its repros, so that none waits on
 * them.
 */
typedef struct loaded_build {
    build_record record;
    worker_recipe recipe;
    worker workers[MAX_ARENAS];
    bool shared;
    pthread_mutex_t locks[SHARED_WORKERS];
    cJSON *greeting;
    loaded_subject *subjects;
    size_t subject_count;
    status start; /* why it has no subjects, with `trouble`; or STATUS_PASS */
    problem trouble;
    bool replaced; /* a binary changed during the run, as `trouble` then says */
} loaded_build;

typedef struct build_set {
    gpu_device gpu;
    cJSON *device;    /* for the report; NULL without a GPU */
    cJSON *described; /* for the report, with those that cannot run */
    cJSON *notes;     /* results about whole builds and libraries */
    bool lacks_gpu;
    loaded_build **loaded;
    size_t loaded_count;
    arena arenas[MAX_ARENAS]; /* one for each thread, which works on one case at a time */
    size_t thread_count;
} build_set;

/* Chooses the builds and loads their subjects. Returns EXIT_HOLDS when the run can go on, if only
 * to report its notes. Close it either way. */
exit_code build_set_open(build_set *builds, const run_settings *settings, problem *why);
/* Workers and repros start all through a run, so its end looks for binaries replaced meanwhile. */
void build_set_note_replaced(build_set *builds);
/* After the last call: lets the workers end meanwhile, as each takes a while to leave the GPU. */
void build_set_dismiss(build_set *builds);
void build_set_close(build_set *builds);

/* Steps through the subjects of all builds, from NULL to NULL. */
loaded_subject *build_set_next(const build_set *builds, loaded_subject *subject);
#define FOR_EACH_SUBJECT(subject, builds)                                                          \
    for (loaded_subject * (subject) = NULL; ((subject) = build_set_next(builds, subject)) != NULL;)

/* Its buffers are on a real GPU. */
bool subject_needs_gpu(const loaded_subject *subject);

/* Adds a result for the case "*". */
cJSON *build_set_note(build_set *builds, const char *subject_name, const char *build_id,
                      status value, const char *reason);

/* The first step of build_set_open: finds the GPU, and loads each build that can run. */
exit_code choose_builds(build_set *builds, const run_settings *settings, problem *why);

#endif

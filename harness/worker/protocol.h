/* What the parent and a worker say to each other.
 *
 * A worker sends one byte before it loads any subject. Next come a 64-bit length and that much
 * JSON: its GPU, or its libraries' subjects. Then each request gets one reply. Arrays cross in
 * arenas: files in memory that both sides map. */
#ifndef HARNESS_WORKER_PROTOCOL_H
#define HARNESS_WORKER_PROTOCOL_H

#include "harness/base/random.h"
#include "harness/core/word_stream.h"

enum {
    WORKER_SOCKET = 3, /* the worker's descriptors: its socket, then one for each arena */
    FIRST_ARENA = 4,
    MAX_ARENAS = 16,
    BUFFER_ALIGNMENT = 256,
    GUARD_BYTES = 4096,
    GUARD_BYTE = 0x7f, /* a very large value in every type, so that a stray read wins a top-k */
    MAX_PLACED = 2 * MAX_ARRAYS
};

static inline size_t align_up(size_t bytes) {
    return (bytes + BUFFER_ALIGNMENT - 1) / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT;
}

/* `bytes` is not 0. */
static inline bool guard_intact(const char *zone, size_t bytes) {
    return zone[0] == GUARD_BYTE && memcmp(zone, zone + 1, bytes - 1) == 0;
}

typedef enum request_kind {
    REQUEST_CALL,   /* copy the image in from the arena, call the subject, copy the image back */
    REQUEST_PROVE,  /* test the kernels that fill and digest, before any chunk */
    REQUEST_CHUNK,  /* fill the arrays from streams, call the subject, send back their digests */
    REQUEST_FETCH,  /* copy part of the last chunk's image to the arena */
    REQUEST_TRIM,   /* give back large allocations */
    REQUEST_MODULE, /* run the module that lies in the arena; see module_wire.h */
    REQUEST_PLAN,   /* call the PLAN phase for each plan_question that lies in the arena */
    REQUEST_STOP
} request_kind;

/* An array's place in an image: one block with a guard zone on each side of every array. */
typedef struct placed_array {
    array form; /* its pointers are the parent's */
    uint32_t type;
    uint64_t start;
    uint64_t bytes;
    uint64_t guard_after;  /* GUARD_BYTES, or more */
    word_stream before;    /* for a chunk: what it is filled with */
    word_stream reference; /* for a chunk: what its digest is taken against */
} placed_array;

typedef struct worker_request {
    uint64_t serial;
    request_kind kind;
    size_t arena;
    size_t arena_bytes;
    size_t subject;
    uint64_t name_tag; /* of that subject, since a later worker may not have loaded the same ones */
    uint32_t type;
    workspace_rule workspace;
    launch_rule launch;
    uint32_t turn; /* GPUCONFORM_TURN_FIRST and so on */
    bool no_guards;
    bool default_stream_only; /* so the subject's work is sure to follow the copies of its inputs */
    size_t parameter_count;
    char parameter_names[MAX_PARAMETERS][ARRAY_NAME_SIZE];
    int64_t parameter_values[MAX_PARAMETERS];
    size_t array_count;
    placed_array arrays[MAX_PLACED];
    uint64_t image_bytes;
    uint32_t first_word; /* of a chunk */
    bool first_chunk;    /* a sweep's guard zones are set before its first chunk, */
    bool last_chunk;     /* and checked after its last */
    uint64_t fetch_from;
    uint64_t fetch_to;
    uint64_t fetch_bytes;
    size_t question_count;
} worker_request;

typedef struct plan_question {
    worker_request call;
    int outcome; /* it stays OUTCOME_UNANSWERED from the first error on */
} plan_question;

static inline uint64_t name_tag_of(const char *name) {
    return random_derive(0, name != NULL ? name : "");
}

/* A sweep's requests follow each other faster than a sleeping core wakes, so for this long both
 * sides poll. */
#define SWEEP_POLL_SECONDS 0.002

static inline bool part_of_sweep(const worker_request *request) {
    return request->kind == REQUEST_CHUNK || request->kind == REQUEST_FETCH;
}

/* The granules of one array of a chunk. The first array is an input. */
static inline granule_run chunk_granules(const worker_request *request, size_t position) {
    size_t count = request->arrays[0].bytes / GRANULE_BYTES;
    size_t words = request->arrays[position].bytes / sizeof(uint32_t);
    return (granule_run){request->first_word, (uint32_t)(words / count), count};
}

/* Outcomes beyond those of the subject header. */
enum { OUTCOME_NO_MEMORY = 100, OUTCOME_UNANSWERED };

typedef struct reply {
    uint64_t serial;
    int outcome;
    bool in_run;                   /* the outcome is that of the RUN phase */
    bool holds_much;               /* worth a REQUEST_TRIM once the case is over */
    bool spoilt;                   /* trouble in the machine may have ruined its context */
    char overrun[ARRAY_NAME_SIZE]; /* the buffer whose guard zone the worker found changed */
    char path[64];
    char message[256];
} reply;

#endif

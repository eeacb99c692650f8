/* The entries of a known list, as docs/reference/known-list.md describes them. */
#ifndef HARNESS_KNOWN_ENTRY_H
#define HARNESS_KNOWN_ENTRY_H

#include "harness/core/build_key.h"
#include "harness/known/known.h"
#include "harness/known/program_signature.h"

#define BUNDLED_MISCOMPILES "repros/known-miscompiles.json"

enum { KNOWN_FORMAT = 1, MAX_BOUNDS = 8, FULL_VERSION_PARTS = 3 };

typedef enum entry_kind {
    ENTRY_MISCOMPILE,
    ENTRY_BREAKS_DOCUMENTATION,
    ENTRY_PATHS_DISAGREE,
    ENTRY_KIND_COUNT
} entry_kind;

typedef struct parameter_range {
    const char *parameter;
    int64_t least;
    int64_t most;
} parameter_range;

/* One row of an entry's "subjects". */
typedef struct entry_scope {
    string_list names; /* globs */
    parameter_range bounds[MAX_BOUNDS];
    size_t bound_count;
    signature predicts;
    const char *rule;       /* of a "rule" signature, of which `predicts` holds only the cases */
    const char *value_type; /* what an exact signature's words hold, or NULL; see value_decode */
    bool bundled;
} entry_scope;

/* What the repro did in one build. */
typedef struct record {
    build_key build;
    bool wrong;          /* a sighting; otherwise a fix */
    const cJSON *origin; /* the entry of the file that has it */
} record;

/* One wrong answer on another architecture; see other_forms.h. */
typedef struct other_form {
    const char *arch;
    const char *subject;
    const char *case_id;
    const char *digest;
} other_form;

/* The strings belong to the list, and are "" when not given. */
typedef struct known_entry {
    const char *id;
    entry_kind kind;
    const char *title;
    const char *description;
    const char *trigger; /* a few lines that show it, between semicolons; only for a reader */
    const char *workaround;
    const char *credit;
    const char *repro;
    const char *first_version;
    const char *last_version;
    bool every_level; /* ptxas writes the wrong code at -O0 too */
    bool race;        /* its wrong bits depend on timing */
    bool plain_cpp;   /* C++ with no inline assembly has been seen to reach it */
    string_list releases;
    entry_scope *scopes;
    size_t scope_count;
    program_signatures programs;
    other_form *other_forms;
    size_t other_form_count;
    record *records;
    size_t record_count;
    record *rights; /* builds that were tested and right, before any sighting */
    size_t right_count;
} known_entry;

struct known_list {
    known_entry *entries;
    size_t count;
    cJSON *files; /* an array of the trees that the strings are in */
};

/* Lays one parsed file over the list, and takes the tree even when it refuses it. */
bool known_lay(known_list *list, cJSON *file, bool bundled, problem *why);

/* The lowest ptxas level at which a miscompile entry applies. */
static inline int entry_least_level(const known_entry *entry) {
    return entry->every_level ? 0 : 1;
}

/* NULL when there is none. */
const known_entry *known_find(const known_list *list, const char *id);

/* Lays a file's entry over `entry`, which is all zeros if no earlier list has its id. */
bool entry_read(known_entry *entry, const cJSON *object, bool bundled, problem *why);
void entry_free(known_entry *entry);
const char *entry_kind_name(entry_kind kind);

/* Whether the entry's level and range of versions take in this build. */
bool entry_admits_build(const known_entry *entry, const build_key *build);

/* The entry's "program", if it has one that this architecture can run. The caller frees it. */
bool entry_program_for(const known_entry *entry, const char *arch, ptx_program *program);
/* The subject of that program's results; the caller frees it. */
char *entry_program_subject(const known_entry *entry);

/* The row that speaks for this subject and case, or NULL. A NULL `case_id` stands for any case. */
const entry_scope *entry_scope_for(const known_entry *entry, const subject_identity *identity,
                                   const char *case_id);

bool scope_read(entry_scope *made, const cJSON *object, problem *why);
bool scope_covers(const entry_scope *row, const char *subject_name, const char *case_id);

/* Lays an object's "seen", "fixed" and "right" over the entry's records. */
bool records_read(known_entry *entry, const cJSON *object, problem *why);
/* The record of exactly this build, or NULL. */
const record *record_of(const known_entry *entry, const build_key *build);
/* The latest sighting at this architecture and level in an earlier version, or NULL. */
const record *sighting_before(const known_entry *entry, const build_key *build);
/* Whether this build, or else the latest earlier one that has a record, is recorded as right. */
bool recorded_as_right(const known_entry *entry, const build_key *build);

#endif

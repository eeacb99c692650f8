/* Reads the flags of `fuzz`. */
#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/base/shard_flag.h"
#include "harness/commands/chosen_gpu.h"
#include "harness/commands/fuzz/fuzz.h"
#include "harness/fuzzing/corpus.h"
#include "harness/programs/edit.h"
#include "harness/programs/text.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, MAX_JOBS = 1024, MAX_SHARDS = 100000 };

const option_rule fuzz_flags[] = {
    OPTION_HEADING("Which compilers"),
    {"compiler", "PATH",
     "Test this ptxas, nvcc, libnvrtc or libnvJitLink, or `driver` for the driver's JIT. All get "
     "the same programs (default: the ptxas on PATH)",
     true},
    {"level", "N", "Compile at this optimisation level, 0 to 3 (default 3)", true},
    {"triton-flags", NULL, "Add the flags that Triton passes to ptxas", false},
    {"arch", "ARCH", "Compile for this architecture (default: the GPU's, or sm_90 with no GPU)",
     false},
    OPTION_HEADING("Which programs"),
    {"seconds", "N",
     "Generate programs for this long, and reduce for about 40 s more (default 60; no limit with "
     "--programs or --corpus)",
     false},
    {"programs", "N", "Stop after this many programs (default: no limit, or 100000 with --corpus)",
     false},
    {"seed", "HEX", "The same seed gives the same programs (default: a new seed, which is printed)",
     false},
    {"corpus", NULL, "Take the corpus, a fixed set of programs that is the same everywhere", false},
    {"family", "NAME",
     "Generate only this kind of program: pair, integer, chain, long, branches, loops, memory, "
     "warp, idiom or pressure (default: all)",
     true},
    {"shard", "I/N",
     "Take only part I of N, for `merge` to join. It needs --seed or --corpus (default 1/1)",
     false},
    {"program", "TEXT", "Test and reduce this program, as a finding prints it, and generate none",
     true},
    OPTION_HEADING("How it runs"),
    {"no-reduce", NULL,
     "Only count the wrong programs that would need reducing. If there are any, the run is "
     "incomplete",
     false},
    {"one-by-one", NULL, "Start the compiler anew for each program, which is slow", false},
    {"device", "N", "Use this GPU (default 0)", false},
    {"jobs", "N", "Use this many threads (default: enough for all cores)", false},
    OPTION_HEADING("Output"),
    {"report", "FILE", "Write the report here (default reports/latest/fuzz.json)", false},
    {"allow-no-gpu", NULL, "Exit 0, not 3, when only a GPU is missing", false},
    {0},
};

static bool read_shard(fuzz_settings *made, const options *given, problem *why) {
    if (!option_shard(given, MAX_SHARDS, &made->shard, &made->shard_count, why)) {
        return false;
    }
    return made->shard_count == 1 || option_given(given, "seed") || option_given(given, "corpus") ||
           problem_set(why, "--shard needs --seed, the same for every shard");
}

static bool read_amounts(fuzz_settings *made, const options *given, problem *why) {
    const int64_t most_programs = INT64_C(1) << 48;
    made->seconds = option_given(given, "programs") ? 0 : DEFAULT_SECONDS;
    made->seed = (uint32_t)random_at((uint64_t)time(NULL), (uint64_t)getpid());
    made->no_reducing = option_given(given, "no-reduce");
    made->one_by_one = option_given(given, "one-by-one");
    if (option_given(given, "seed") && !parse_hex(option_value(given, "seed", ""), &made->seed)) {
        return problem_set(why, "--seed takes at most 16 hex digits, not \"%s\"",
                           option_value(given, "seed", ""));
    }
    if (option_given(given, "corpus")) {
        if (option_given(given, "seed") || option_given(given, "family")) {
            return problem_set(why, "--corpus fixes the programs; leave out --seed and --family");
        }
        made->seed = CORPUS_SEED;
        made->seconds = 0;
        made->programs = (int64_t)QUICK_BATCHES * BATCH_PROGRAMS;
    }
    return option_integer(given, "seconds", 1, INT32_MAX, &made->seconds, why) &&
           option_integer(given, "programs", 1, most_programs, &made->programs, why) &&
           option_integer(given, "jobs", 1, MAX_JOBS, &made->jobs, why) &&
           read_shard(made, given, why);
}

static bool read_families(fuzz_settings *made, const options *given, problem *why) {
    string_list names = {0};
    option_values(given, "family", &names);
    const unsigned sm = arch_number(made->arch);
    made->policy =
        option_given(given, "corpus") ? program_corpus_policy(sm) : program_default_policy(sm);
    bool valid = true;
    for (size_t i = 0; valid && i < names.count; i++) {
        valid = word_position(program_family_names, names.items[i]) >= 0 ||
                problem_unknown(why, "family", names.items[i], program_family_names);
    }
    for (size_t family = 0; names.count > 0 && family < PROGRAM_FAMILY_COUNT; family++) {
        if (!string_list_has(&names, program_family_names[family])) {
            made->policy.family_weights[family] = 0;
        }
    }
    string_list_free(&names);
    return valid;
}

static bool check_telling(const ptx_program *program, problem *why) {
    program_answer answer;
    const bool telling = program_answer_of(program, &answer) && program_answer_is_telling(&answer);
    program_answer_free(&answer);
    return telling ||
           problem_set(why,
                       "--program: PTX leaves all its outputs open, so no result could be wrong");
}

static bool read_programs(fuzz_settings *made, const options *given, problem *why) {
    string_list texts = {0};
    option_values(given, "program", &texts);
    made->given = allocate(texts.count, sizeof *made->given);
    bool valid = true;
    for (size_t i = 0; valid && i < texts.count; i++) {
        valid = program_parse_defined(&made->given[i], texts.items[i], why) ||
                problem_within(why, "--program");
        made->given_count += valid;
        valid = valid && check_telling(&made->given[i], why);
    }
    string_list_free(&texts);
    return valid;
}

static bool find_gpu(fuzz_settings *made, const options *given, problem *why) {
    const char *arch = "";
    const bool found = open_chosen_gpu(given, &made->runner, &made->device, &arch, why);
    format_into(made->arch, sizeof made->arch, "%s", arch);
    return found;
}

static bool add_target(fuzz_settings *made, const compiler *tool, source_language language,
                       const char *level_text, bool triton_flags, problem *why) {
    int64_t level = 0;
    if (!parse_integer(level_text, &level) || level < 0 || level > MAX_LEVEL) {
        return problem_set(why, "--level takes 0, 1, 2 or 3, not \"%s\"", level_text);
    }
    if (made->target_count == MAX_TARGETS) {
        return problem_set(why, "there can be at most %d compilers and levels", MAX_TARGETS);
    }
    program_target *target = &made->targets[made->target_count];
    *target = (program_target){.tool = *tool,
                               .has_compiler = true,
                               .language = language,
                               .arch = made->arch,
                               .level = (int)level,
                               .triton_flags = triton_flags,
                               .has_gpu = made->device != NULL,
                               .runner = made->runner,
                               .calls = &real_target_calls};
    char *id = target_build_id(target);
    const bool twice = string_list_has(&made->build_ids, id);
    string_list_add(&made->build_ids, id);
    free(id);
    target->build = made->build_ids.items[made->target_count];
    if (twice) {
        return problem_set(why, "%s is named twice; test one copy at a time", target->build);
    }
    made->target_count++;
    return true;
}

static bool check_compiler(const fuzz_settings *made, const compiler *tool, problem *why) {
    if (!compiler_has_architecture(tool, made->arch)) {
        return problem_set(why, "%s cannot compile for %s; give --arch, or another --compiler",
                           tool->path, made->arch);
    }
    return !compiler_takes(tool, LANGUAGE_CUDA) || compiler_check_front_end(tool, made->arch, why);
}

static bool read_targets(fuzz_settings *made, const options *given, problem *why) {
    string_list paths = {0};
    string_list levels = {0};
    option_values(given, "compiler", &paths);
    option_values(given, "level", &levels);
    if (paths.count == 0) {
        string_list_add(&paths, "ptxas");
    }
    if (levels.count == 0) {
        string_list_add(&levels, "3");
    }
    bool valid = true;
    for (size_t i = 0; valid && i < paths.count; i++) {
        compiler tool;
        valid = identify_chosen_compiler(paths.items[i], &tool, why) &&
                check_compiler(made, &tool, why);
        for (size_t j = 0; valid && j < levels.count; j++) {
            const bool triton = option_given(given, "triton-flags");
            /* nvcc would only hand PTX to its ptxas. */
            valid = (tool.kind == COMPILER_NVCC ||
                     add_target(made, &tool, LANGUAGE_PTX, levels.items[j], triton, why)) &&
                    (!compiler_takes(&tool, LANGUAGE_CUDA) ||
                     add_target(made, &tool, LANGUAGE_CUDA, levels.items[j], triton, why));
        }
    }
    string_list_free(&paths);
    string_list_free(&levels);
    return valid;
}

bool fuzz_settings_read(fuzz_settings *made, const options *given, problem *why) {
    if (!read_amounts(made, given, why) || !read_programs(made, given, why)) {
        return false;
    }
    made->known = known_from_options(given, why);
    return made->known != NULL && find_gpu(made, given, why) && read_families(made, given, why) &&
           read_targets(made, given, why);
}

void fuzz_settings_free(fuzz_settings *read) {
    for (size_t i = 0; i < read->given_count; i++) {
        program_free(&read->given[i]);
    }
    free(read->given);
    module_runner_close(read->runner);
    cJSON_Delete(read->device);
    known_free(read->known);
    string_list_free(&read->build_ids);
}

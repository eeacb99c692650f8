/* `gpuconform run`. */
#include "harness/base/command.h"
#include "harness/base/files.h"
#include "harness/base/system.h"
#include "harness/commands/compiler_builds.h"
#include "harness/present/terminal.h"
#include "harness/report/report.h"
#include "harness/run/programs.h"

#define USUAL_REPORT "reports/latest/report.json"

enum { MOST_SECONDS = 7 * 86400 };

static bool read_baseline(session *run, const options *given, problem *why) {
    const char *path = option_value(given, "baseline", NULL);
    run->baseline = path != NULL ? report_read(path, why) : NULL;
    return path == NULL || run->baseline != NULL;
}

static bool begin_report(session *run, cJSON **report, problem *why) {
    cJSON_Delete(*report);
    *report = session_report_head(run);
    return journal_begin(run->journal, *report, why);
}

/* Returns EXIT_HOLDS once the report is made, whatever it says. */
static exit_code make_report(session *run, const options *given, cJSON **report, problem *why) {
    double started = monotonic_seconds();
    int64_t seconds = 0;
    if (!settings_read(&run->settings, given, "builds", why) ||
        !option_integer(given, "fuzz", 0, INT32_MAX, &run->fuzz_programs, why)) {
        return EXIT_BAD_INPUT;
    }
    if (!begin_report(run, report, why)) {
        return EXIT_INCOMPLETE;
    }
    if (!read_baseline(run, given, why) ||
        !option_integer(given, "seconds", 1, MOST_SECONDS, &seconds, why)) {
        return EXIT_BAD_INPUT;
    }
    run->known = known_from_options(given, why);
    exit_code code = run->known != NULL
                         ? use_compiler_builds(&run->settings, given, run->saved_folder, why)
                         : EXIT_BAD_INPUT;
    code = code == EXIT_HOLDS ? session_open(run, why) : code;
    if (code != EXIT_HOLDS) {
        return code;
    }
    if (seconds > 0 && run->plan_count == 0 && !run->builds.lacks_gpu) {
        problem_set(why, "--seconds draws planned cases, and no selected subject has a plan: it "
                         "needs a suite line with \"plan\", as the bundled suites have");
        return EXIT_BAD_INPUT;
    }
    if (!begin_report(run, report, why)) {
        return EXIT_INCOMPLETE;
    }
    session_run(run);
    if (seconds > 0) {
        session_draw_further(run, started + (double)seconds);
        json_set(json_get(*report, "selection"), "further_cases",
                 cJSON_CreateNumber((double)run->further_count));
    }
    session_follow_up(run);
    build_set_dismiss(&run->builds);
    session_finish_report(run, *report);
    json_set(*report, "seconds",
             cJSON_CreateNumber((double)(int64_t)((monotonic_seconds() - started) * 100) / 100));
    return EXIT_HOLDS;
}

static exit_code run_cases(const options *given) {
    const char *path = option_value(given, "report", USUAL_REPORT);
    bool allow_no_gpu = option_given(given, "allow-no-gpu");
    problem why;
    catch_interruptions();
    session run = {.journal = journal_open(path, &why)};
    if (run.journal == NULL) {
        return problem_exit(&why, EXIT_INCOMPLETE);
    }
    run.saved_folder = is_special_file(path) ? NULL : folder_of(path);
    cJSON *report = NULL;
    exit_code code = make_report(&run, given, &report, &why);
    session_close(&run);
    if (code != EXIT_HOLDS) {
        problem_exit(&why, code);
    } else {
        bool written = journal_finish(run.journal, report, &why);
        report_print_summary(stdout, report, written ? path : NULL, allow_no_gpu);
        string_list allowed = {0};
        option_values(given, "allow-findings", &allowed);
        code = allowed.count > 0 ? exit_code_but_for_findings(report, &allowed, allow_no_gpu)
                                 : report_exit_code(report, allow_no_gpu);
        string_list_free(&allowed);
        if (!written) {
            code = problem_exit(&why, code == EXIT_DISCREPANCY ? code : EXIT_INCOMPLETE);
        }
    }
    journal_close(run.journal);
    cJSON_Delete(report);
    return code;
}

static const option_rule flags[] = {
    OPTION_HEADING("How much to run"),
    {"seconds", "N",
     "After the suites, keep trying new shapes until N seconds have passed since the start "
     "(default: stop after the suites)",
     false},
    {"baseline", "REPORT",
     "Also run the cases that were chosen for this older report, so that `diff` finds each of them "
     "in both",
     false},
    {"first-failure", NULL, "Stop each subject at its first failure", false},
    {"keep-going", NULL,
     "Go on with a subject even if its failures suggest that it declares the wrong order or tie "
     "rule",
     false},
    {"shrink-seconds", "N",
     "Spend at most this long looking for a smaller input that still fails (default 5; 0 turns it "
     "off)",
     false},
    OPTION_HEADING("Testing a compiler"),
    {"compiler", "PATH",
     "Test single PTX instructions with this ptxas, libnvJitLink or libnvrtc, or with `driver` for "
     "the driver's JIT, in place of the builds",
     true},
    {"fuzz", "N",
     "Also test the compiler of each optimised build with N programs generated from the seed "
     "(default 0)",
     false},
    {"allow-findings", "VERSION",
     "Do not exit 1 for generated programs that this version of ptxas, such as 13.0.88, gets "
     "wrong. They stay in the report, for `diff` to judge",
     true},
    OPTION_HEADING("Output"),
    {"report", "FILE",
     "Write the report here, compressed if the name ends in .gz (default "
     "reports/latest/report.json)",
     false},
    {"allow-no-gpu", NULL, "Exit 0, not 3, when only a GPU or nvcc is missing", false},
    {0},
};

static const command run_command = {
    .name = "run",
    .position = 1,
    .summary = "Test kernels against the models, and write a report",
    .details =
        "It runs every build that suits this machine's GPU. With no GPU it runs only the `host` "
        "build, on the CPU, and exits 3; `--build host` asks for just that, and can pass.\n"
        "A run with no --suite, --shape, --input, --case or --subject also checks itself: it must "
        "catch a deliberately faulty kernel. After Ctrl-C the report has the results so far.",
    .examples =
        EXAMPLES({"Try it on the CPU", "run --build host --case 'topk/f32/xla-regression/*'"},
                 {"Everything, on this GPU", "run --profile full"},
                 {"An hour on your own kernel", "run --subject-lib ./libmine.so --seconds 3600"}),
    .exits = {[EXIT_HOLDS] = "Every answer was right, or wrong just as a known list predicts",
              [EXIT_DISCREPANCY] =
                  "A wrong answer that no known list explains, a crash, a timeout, a kernel that "
                  "did not compile, or a failed check of the run itself",
              [EXIT_BAD_INPUT] = "Bad usage, or a bad input file",
              [EXIT_INCOMPLETE] = "Something was not run, for example with no GPU or after Ctrl-C, "
                                  "or nothing was selected"},
    .flags = {case_flags, subject_flags, running_flags, known_list_flags, flags},
    .outputs = OUTPUTS({"report", FILE_REPORT, USUAL_REPORT, .journaled = true}),
    .run = run_cases,
};
REGISTER_COMMAND(run_command);

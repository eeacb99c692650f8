/* The help of every registered command, its examples, and what a misspelt word gets. */
#include "harness/arrays/npz.h"
#include "harness/base/command.h"
#include "harness/base/memory.h"
#include "harness/base/spelling.h"
#include "tests/unit/support.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <wordexp.h>

TEST_SUITE("help");

#define EACH_COMMAND(one)                                                                          \
    for (const command *(one) = command_after(NULL); (one) != NULL; (one) = command_after(one))
#define EACH_EXAMPLE(example, one)                                                                 \
    for (const command_example *(example) = (one)->examples; (example)->purpose != NULL;           \
         (example)++)

/* Runs it in the scratch folder, split into words as a shell would. */
static program_run run_line(const char *line) {
    wordexp_t words;
    ck_assert_int_eq(wordexp(text_of("program %s", line), &words, WRDE_NOCMD), 0);
    free(words.we_wordv[0]);
    words.we_wordv[0] = copy_string(checkout_path(GPUCONFORM_PROGRAM));
    const program_run run = run_program(scratch_folder(), (const char *const *)words.we_wordv);
    wordfree(&words);
    return run;
}

TEST(each_commands_help_has_an_example_every_flag_and_its_exit_codes) {
    const char *overview = gpuconform("help").out;
    ck_assert_str_eq(gpuconform("--help").out, overview);
    EACH_COMMAND(one) {
        ASSERT_CONTAINS(overview, text_of("\n  %s ", one->name));
        const program_run help = gpuconform("help %s", one->name);
        ASSERT_STATUS(help, 0);
        ck_assert_str_eq(gpuconform("%s --help", one->name).out, help.out);
        ASSERT_CONTAINS(help.out, text_of("Usage: gpuconform %s [FLAGS]", one->name));
        ASSERT_CONTAINS(help.out, text_of("\n  gpuconform %s ", one->name));
        ASSERT_CONTAINS(help.out, "Exit codes:\n  0  ");
        ASSERT_CONTAINS(help.out, "\n  2  ");
        const option_rule *rule = NULL;
        for (size_t i = 0; (rule = command_flag_at(one, i)) != NULL; i++) {
            ASSERT_CONTAINS(help.out, option_is_heading(rule) ? rule->help
                                                              : text_of("\n  --%s ", rule->name));
        }
    }
}

TEST(the_help_fits_80_columns_but_for_commands_to_copy) {
    EACH_COMMAND(one) {
        string_list lines = {0};
        string_list_split(&lines, gpuconform("help %s", one->name).out, "\n");
        for (size_t i = 0; i < lines.count; i++) {
            ck_assert_msg(strlen(lines.items[i]) <= 80 ||
                              starts_with(lines.items[i], "  gpuconform "),
                          "%s", lines.items[i]);
        }
        string_list_free(&lines);
    }
}

/* A mistake that comes before --help is reported in place of the help. */
TEST(each_example_parses) {
    EACH_COMMAND(one) {
        EACH_EXAMPLE(example, one) {
            const program_run run = run_line(text_of("%s --help", example->line));
            ASSERT_STATUS(run, 0);
            ASSERT_CONTAINS(run.out, text_of("Usage: gpuconform %s [FLAGS]", one->name));
        }
    }
}

/* An example that holds one of these needs a GPU, a compiler or a user's library. */
static const char *const beyond_this_test[] = {"--profile full", "ptxas",     "libmine.so",
                                               "libours.so",     "fuzz.json", "export "};

/* The others must exit 0, but for these. */
static const struct {
    const char *part;
    int code;
} other_outcomes[] = {{"selfcheck/float-comparator", 1}, {"--from 12.4 --to 13.2", 1}};

static void save_arrays(const char *file, const char *const *names, const int32_t *const *rows) {
    array_set arrays = {0};
    for (size_t i = 0; names[i] != NULL; i++) {
        array_add(&arrays, names[i], element_named("i32"), 1, (const int64_t[]){3})->data =
            (void *)rows[i];
    }
    problem why;
    ck_assert_msg(npz_write(scratch_path(file), &arrays, &why), "%s", why.text);
}

/* The files that the examples name. */
static void make_files(void) {
    static const int32_t keys[] = {5, 9, 7};
    save_arrays(
        "out.npz", (const char *const[]){"input", "values", "indices", NULL},
        (const int32_t *const[]){keys, (const int32_t[]){9, 7, 5}, (const int32_t[]){1, 2, 0}});
    save_arrays("keys.npz", (const char *const[]){"keys", NULL}, (const int32_t *const[]){keys});
    save_arrays("order.npz", (const char *const[]){"order", NULL},
                (const int32_t *const[]){(const int32_t[]){0, 2, 1}});
    scratch_link("report.json", checkout_path("tests/fixtures/format-1/matrix.json.gz"));
    static const char *const runs[] = {"", "--report old.json", "--report new.json",
                                       "--shard 1/2 --report shard-1.json",
                                       "--shard 2/2 --report shard-2.json"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        ASSERT_STATUS(gpuconform("run --build host --subject topk/dispatch --shape "
                                 "topk/f32/random/n=8,k=2 --shape topk/f32/random/n=9,k=2 %s",
                                 runs[i]),
                      0);
    }
}

TEST(each_example_that_needs_no_gpu_runs) {
    make_files();
    EACH_COMMAND(one) {
        EACH_EXAMPLE(example, one) {
            bool runs = true;
            for (size_t i = 0; i < COUNT_OF(beyond_this_test); i++) {
                runs = runs && strstr(example->line, beyond_this_test[i]) == NULL;
            }
            int code = 0;
            for (size_t i = 0; i < COUNT_OF(other_outcomes); i++) {
                if (strstr(example->line, other_outcomes[i].part) != NULL) {
                    code = other_outcomes[i].code;
                }
            }
            if (runs) {
                ASSERT_STATUS(run_line(example->line), code);
            }
        }
    }
}

/* What a reader of the man page sees for this roff. */
static const char *without_escapes(const char *roff) {
    static const char *const escapes[][2] = {{"\\-", "-"}, {"\\(aq", "'"}, {"\\(ga", "`"},
                                             {"\\&", ""},  {"\\fB", ""},   {"\\fR", ""}};
    char *plain = (char *)text_of("%s", roff);
    char *end = plain;
    while (*roff != '\0') {
        size_t i = 0;
        while (i < COUNT_OF(escapes) && !starts_with(roff, escapes[i][0])) {
            i++;
        }
        if (i < COUNT_OF(escapes)) {
            end = stpcpy(end, escapes[i][1]);
            roff += strlen(escapes[i][0]);
        } else {
            *end++ = *roff++;
        }
    }
    *end = '\0';
    return plain;
}

TEST(the_man_page_has_all_that_the_help_has) {
    const char *page = without_escapes(gpuconform("help --man").out);
    EACH_COMMAND(one) {
        page = strstr(page, text_of(".SS \"gpuconform %s [FLAGS]", one->name));
        ck_assert_msg(page != NULL, "%s is missing", one->name);
        EACH_EXAMPLE(example, one) {
            ASSERT_CONTAINS(page, example->line);
        }
        const option_rule *rule = NULL;
        for (size_t i = 0; (rule = command_flag_at(one, i)) != NULL; i++) {
            ASSERT_CONTAINS(page, rule->help);
        }
        ASSERT_CONTAINS(page, one->exits[EXIT_HOLDS]);
    }
}

static const char *const slips[][2] = {
    {"rnu", "(did you mean \"run\"?)"},
    {"instr", "(did you mean \"instructions\"?)"},
    {"record report.json", "(did you mean \"known record\"?)"},
    {"--verison", "(did you mean \"--version\"?)"},
    {"help fuz", "(did you mean \"fuzz\"?)"},
    {"help known recrod", "(did you mean \"record\"?)"},
    {"known updaet report.json", "(did you mean \"update\"?)"},
    {"known lane-1", "(did you mean \"lane1\"?)"},
    {"known 12.4", "put --toolchain before it"},
    {"known --other-forms", "--other-forms goes with `gpuconform known update`"},
    {"known record a.json --knwon b.json", "(did you mean --known?)"},
    {"list --with_subject", "(did you mean --with-subjects?)"},
    {"list -profile full", "(did you mean --profile?)"},
    {"list --hlep", "(did you mean --help?)"},
    {"list --profile Full", "(did you mean \"full\"?)"},
    {"list --shape tpok/f32/random/n=8,k=2", "(did you mean \"topk\"?)"},
    {"list --shape topk/fp32/random/n=8,k=2", "(did you mean \"f32\"?)"},
    {"list --shape topk/f32/randon/n=8,k=2", "(did you mean \"random\"?)"},
    {"list --shape topk/f32/random/n=8,k=2,row=2", "(did you mean \"rows\"?)"},
    {"fuzz --family loop", "(did you mean \"loops\"?)"},
    {"check top-k", "(did you mean \"topk\"?)"},
    {"check topk --input a.npy --values b.npy --dtype bfl6", "(did you mean \"bf16\"?)"},
};

TEST_EACH(a_misspelt_word_gets_a_suggestion, slips) {
    const program_run run = gpuconform("%s", slips[_i][0]);
    ASSERT_STATUS(run, 2);
    ASSERT_CONTAINS(run.err, slips[_i][1]);
}

static const char *const far_words[] = {"frobnicate", "wroker", "list --x", "list --=1",
                                        "list --profile fast"};

TEST_EACH(a_word_that_is_near_no_public_one_gets_none, far_words) {
    const program_run run = gpuconform("%s", far_words[_i]);
    ASSERT_STATUS(run, 2);
    ASSERT_LACKS(run.err, "did you mean");
}

TEST(the_nearest_word_wins_wherever_it_stands) {
    spelling search = {.typed = "subjects"};
    spelling_consider(&search, "subjects-and-more");
    spelling_consider(&search, "subject");
    spelling_consider(&search, "objects");
    ck_assert_str_eq(search.nearest, "subject");
}

TEST(flags_may_come_before_a_subcommand_and_their_values_never_name_one) {
    ASSERT_CONTAINS(gpuconform("known --known record update --help").out,
                    "Usage: gpuconform known update [");
    ASSERT_CONTAINS(gpuconform("known --known record --help").out, "Usage: gpuconform known [");
}

static const char *const mistakes[][2] = {
    {"render suite.json", "suite.json: it is a suite, not a report"},
    {"list --suite report.json", "report.json: it is a report, not a suite"},
    {"known --known suite.json", "suite.json: it is a suite, not a known list"},
    {"fuzz --compiler suite.json", "give --compiler the path of a ptxas"},
};

TEST_EACH(a_file_of_the_wrong_kind_is_called_what_it_is, mistakes) {
    scratch_link("suite.json", checkout_path("cases/sort.json"));
    scratch_link("report.json", checkout_path("reports/quick.json.gz"));
    const program_run run = gpuconform("%s", mistakes[_i][0]);
    ASSERT_STATUS(run, 2);
    ASSERT_CONTAINS(run.err, mistakes[_i][1]);
}

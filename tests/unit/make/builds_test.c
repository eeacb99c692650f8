/* The rules and scripts that make builds, tried on a checkout that holds one tiny kernel group. */
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "tests/unit/support.h"
#include "tests/unit/unit.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBRARY_ONE "build/builds/host/libone.so"

/* Returns what make printed. */
static const char *build_checkout(void) {
    program_run run =
        RUN_IN_SCRATCH("make", "-f", "kernels/make/builds.mk", "LIST=list", "FOLDER=builds",
                       "TOOLCHAINS=host", "PROFILE=quick", "HOST_LINK=-shared");
    ASSERT_STATUS(run, 0);
    return run.out;
}

static void make_checkout(void) {
    unsetenv("MAKEFLAGS");
    unsetenv("MAKELEVEL");
    unsetenv("SUBJECT_SOURCE");
    unsetenv("KERNEL_GROUPS");
    ASSERT_STATUS(RUN_PROGRAM("cp", "-R", "--parents", "kernels/make", scratch_folder()), 0);
    ASSERT_STATUS(RUN_IN_SCRATCH("mkdir", "kernels/one", "kernels/two"), 0);
    scratch_file("kernels/one/value.h", "#define VALUE 1\n");
    scratch_file("kernels/one/one.cu", "#include \"kernels/one/value.h\"\nint one = VALUE;\n");
    scratch_file("kernels/two/two.cu", "int two = 2;\n");
    build_checkout();
}

TEST_SUITE_WITH_SET_UP("make-builds", make_checkout);

static const char *description(void) {
    const char *text = file_text(scratch_path("build/builds/host/build.json"));
    cJSON *tree = cJSON_Parse(text);
    ck_assert_msg(tree != NULL, "build.json is not JSON:\n%s", text);
    cJSON_Delete(tree);
    return text;
}

static void assert_hash_is_recorded(const char *file) {
    program_run run = RUN_IN_SCRATCH("sha256sum", file);
    ASSERT_STATUS(run, 0);
    ASSERT_CONTAINS(description(), text_of("%.64s", run.out));
}

TEST(a_build_records_its_sources_headers_and_binaries) {
    assert_hash_is_recorded("kernels/one/one.cu");
    assert_hash_is_recorded("kernels/one/value.h");
    assert_hash_is_recorded(LIBRARY_ONE);
}

TEST(content_decides_what_is_rebuilt_not_dates) {
    ASSERT_STATUS(RUN_IN_SCRATCH("find", "kernels", "-exec", "touch", "{}", "+"), 0);
    ASSERT_LACKS(build_checkout(), ".cu");
    ASSERT_STATUS(RUN_IN_SCRATCH("cp", LIBRARY_ONE, "before"), 0);
    scratch_file("kernels/one/value.h", "#define VALUE 7\n");
    ASSERT_STATUS(RUN_IN_SCRATCH("touch", "-d", "2001-01-01", "kernels/one/value.h"), 0);
    ASSERT_LACKS(build_checkout(), "two.cu");
    ASSERT_STATUS(RUN_IN_SCRATCH("cmp", "before", LIBRARY_ONE), 1);
    assert_hash_is_recorded("kernels/one/value.h");
}

TEST(a_changed_flag_rebuilds) {
    setenv("CXXFLAGS", "-DANOTHER", 1);
    ASSERT_CONTAINS(build_checkout(), "two.cu");
    ASSERT_CONTAINS(description(), "-DANOTHER");
}

TEST(a_source_that_stops_compiling_loses_its_library_and_the_rest_go_on) {
    scratch_file("kernels/one/value.h", "#error \"a \\\"quoted\\\"\tword\"\n");
    build_checkout();
    ASSERT_CONTAINS(description(), "{\"name\": \"libone.so\", \"log\": ");
    ASSERT_CONTAINS(description(), "{\"file\": \"libtwo.so\"");
    ck_assert_int_ne(access(scratch_path(LIBRARY_ONE), F_OK), 0);
    scratch_file("kernels/one/value.h", "#define VALUE 1\n");
    build_checkout();
    ASSERT_CONTAINS(description(), "\"errors\": []");
}

TEST(a_group_that_is_left_out_is_named_and_its_old_library_goes) {
    scratch_file("kernels/two/group.mk", "GPU_ONLY := 1\n");
    build_checkout();
    ASSERT_CONTAINS(description(), "{\"name\": \"libtwo.so\", \"reason\": \"it needs nvcc");
    ASSERT_CONTAINS(description(), "{\"file\": \"libone.so\"");
    ck_assert_int_ne(access(scratch_path("build/builds/host/libtwo.so"), F_OK), 0);
}

static program_run plan_cuda_build(const char *setting) {
    char program[PATH_MAX];
    ck_assert_ptr_nonnull(realpath(GPUCONFORM_PROGRAM, program));
    return RUN_IN_SCRATCH("make", "-n", "-f", "kernels/make/builds.mk", "LIST=list",
                          "FOLDER=builds", "TOOLCHAINS=13.0.88", "ARCHS=sm_90", "LEVELS=3",
                          text_of("MODULE_MAKER=%s", program), setting);
}

TEST(a_cuda_build_holds_the_corpus_unless_it_is_declined) {
    ASSERT_CONTAINS(plan_cuda_build("CORPUS=").out, "modules modules/corpus.pack");
    ASSERT_CONTAINS(plan_cuda_build("CORPUS=0").out, "left-out modules/corpus.pack");
    ASSERT_CONTAINS(plan_cuda_build("CORPUS=no").err, "it must be 0 or 1");
}

/* The program takes the nearest folder above it that holds the subject header for its checkout. */
static void build_beside_program(void) {
    scratch_program("build");
    ASSERT_STATUS(RUN_PROGRAM("cp", "-R", "--parents", "kernels/include", scratch_folder()), 0);
    scratch_file("kernels/two/group.mk", "");
    build_checkout();
}

static program_run list_cases(void) {
    return RUN_IN_SCRATCH(GPUCONFORM_PROGRAM, "list", "--build", "host", "--shape",
                          "key/f32/random/n=8");
}

static const struct {
    const char *file;
    const char *text; /* NULL removes the file */
    const char *says;
} growths[] = {
    {"kernels/one/more.cu", "", "kernels/one/more.cu is new since the build"},
    {"kernels/three/a.cu", "", "kernels/three/a.cu is new"},
    {"kernels/one/group.mk", "", "kernels/one/group.mk is new"},
    {"repros/bug/right.txt", "", "repros/bug/right.txt is new"},
    {"kernels/two/group.mk", "FLAGS := -G\n", "kernels/two/group.mk has changed"},
    {"kernels/two/group.mk", NULL, "kernels/two/group.mk: cannot open"},
};

TEST_EACH(a_build_is_stale_once_make_would_put_something_else_in_it, growths) {
    build_beside_program();
    if (growths[_i].text == NULL) {
        ASSERT_STATUS(RUN_IN_SCRATCH("rm", growths[_i].file), 0);
    } else {
        scratch_file("new", growths[_i].text);
        ASSERT_STATUS(RUN_IN_SCRATCH("install", "-D", "new", growths[_i].file), 0);
    }
    program_run run = list_cases();
    ASSERT_STATUS(run, 3);
    ASSERT_CONTAINS(run.err, growths[_i].says);
}

TEST(files_that_make_passes_over_leave_a_build_current) {
    build_beside_program();
    scratch_file("kernels/one/one.cu~", "");
    scratch_file("kernels/one/.#one.cu", "");
    scratch_file("kernels/top.cu", "");
    program_run run = list_cases();
    ASSERT_LACKS(run.err, "build it again");
    ASSERT_CONTAINS(run.err, "gpuconform_subject_at"); /* it went on to load the libraries */
}

TEST(a_damaged_library_is_linked_again) {
    ASSERT_STATUS(RUN_IN_SCRATCH("cp", LIBRARY_ONE, "before"), 0);
    ASSERT_STATUS(RUN_IN_SCRATCH("truncate", "-s", "+1", LIBRARY_ONE), 0);
    build_checkout();
    ASSERT_STATUS(RUN_IN_SCRATCH("cmp", "before", LIBRARY_ONE), 0);
}

TEST(a_users_library_follows_what_its_link_flags_name) {
    const char *link_mine = checkout_path("tests/unit/make/link-mine.sh");
    ASSERT_STATUS(RUN_IN_SCRATCH(link_mine, "1"), 0);
    ASSERT_STATUS(RUN_IN_SCRATCH("cp", "build/mine/mine.so", "before"), 0);
    ASSERT_STATUS(RUN_IN_SCRATCH(link_mine, "2"), 0);
    ASSERT_STATUS(RUN_IN_SCRATCH("cmp", "before", "build/mine/mine.so"), 1);
}

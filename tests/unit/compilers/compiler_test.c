/* Calling a compiler that is a program, with a script in its place. */
#include "harness/base/files.h"
#include "harness/compilers/compiler.h"
#include "tests/unit/support.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

TEST_SUITE("compilers");

static compiler stand_in(void) {
    compiler tool;
    problem why;
    ck_assert_msg(compiler_identify("tests/unit/compilers/stand-in-ptxas.sh", &tool, &why), "%s",
                  why.text);
    return tool;
}

TEST(a_compiler_is_known_by_what_it_prints) {
    const compiler tool = stand_in();
    ck_assert_int_eq(tool.kind, COMPILER_PTXAS);
    ck_assert_str_eq(tool.version, "12.8.93");
    ck_assert_int_eq(tool.newest_ptx, 87);
    ck_assert_str_eq(tool.architectures, "sm_80 sm_90 sm_90a sm_100");
    ck_assert(!compiler_has_architecture(&tool, "sm_10"));
}

TEST(other_files_are_no_compilers) {
    compiler tool;
    problem why;
    ck_assert(!compiler_identify("true", &tool, &why));
    ASSERT_CONTAINS(why.text, "neither ptxas nor nvcc");
    ck_assert(!compiler_identify(scratch_file("ptxas", "text"), &tool, &why));
    ASSERT_CONTAINS(why.text, "Permission denied");
    ck_assert(!compiler_identify("no/such/ptxas", &tool, &why));
    ASSERT_CONTAINS(why.text, "No such file");
}

TEST(flags_reach_the_assembler) {
    const compiler tool = stand_in();
    const compile_request request = {.text = "",
                                     .arch = "sm_90a",
                                     .level = 2,
                                     .triton_flags = true,
                                     .flags = (const char *const[]){"-g", NULL}};
    compile_result result;
    ck_assert_int_eq(compiler_run(&tool, &request, &result), COMPILE_DONE);
    ASSERT_CONTAINS(result.bytes, "-arch=sm_90a -O2 -lineinfo --regAllocOptLevel=2 -g module.ptx");
    compile_result_free(&result);
}

static const struct {
    const char *text;
    compile_outcome outcome;
    const char *log;
} endings[] = {
    {"refuse", COMPILE_REFUSED, "Parsing error"},
    {"crash", COMPILE_CRASHED, "signal 11"},
    {"internal", COMPILE_CRASHED, "C7907"},
    {"stop", COMPILE_NOT_STARTED, "from outside"},
    {"hang", COMPILE_HUNG, "not finished"},
    {"silent", COMPILE_NOT_STARTED, "no module"},
    /* nvcc, or a script around a compiler, passes on how a process of its own ended. */
    {"stage-XCPU", COMPILE_HUNG, "CPU time"},
    {"nvcc-24", COMPILE_HUNG, "CPU time"},
    {"stage-KILL", COMPILE_NOT_STARTED, "from outside"},
    {"nvcc-9", COMPILE_NOT_STARTED, "from outside"},
    {"stage-ABRT", COMPILE_CRASHED, "signal 6"},
    {"nvcc-11", COMPILE_CRASHED, "signal 11"},
};

TEST_EACH(each_way_to_end_is_told_apart_and_leaves_no_file, endings) {
    const compiler tool = stand_in();
    setenv("TMPDIR", scratch_folder(), 1);
    const compile_request request = {.text = endings[_i].text,
                                     .arch = "sm_90",
                                     .seconds = same_string(endings[_i].text, "hang") ? 0.02 : 0};
    compile_result result;
    ck_assert_int_eq(compiler_run(&tool, &request, &result), endings[_i].outcome);
    ck_assert_ptr_null(result.bytes);
    ASSERT_CONTAINS(result.log, endings[_i].log);
    compile_result_free(&result);
    string_list left = {0};
    find_below(scratch_folder(), "gpuconform-*", &left);
    ck_assert_uint_eq(left.count, 0);
}

TEST(a_limit_on_cpu_time_may_be_under_a_second) {
    const compiler tool = stand_in();
    const compile_request request = {.text = "spin", .arch = "sm_90", .seconds = 0.3};
    compile_result result;
    ck_assert_int_eq(compiler_run(&tool, &request, &result), COMPILE_HUNG);
    ck_assert_double_lt(result.cpu_seconds, 0.8);
    compile_result_free(&result);
}

TEST(the_time_of_a_suspended_run_makes_no_hang) {
    const compiler tool = stand_in();
    const compile_request request = {.text = "suspend", .arch = "sm_90", .seconds = 0.3};
    compile_result result;
    ck_assert_int_eq(compiler_run(&tool, &request, &result), COMPILE_DONE);
    compile_result_free(&result);
}

/* Without a GPU it is sm_90 that is compiled for, unless --arch says otherwise. */
#include "harness/commands/chosen_gpu.h"

#include "harness/core/build_key.h"
#include "harness/fuzzing/hunt.h"

bool open_chosen_gpu(const options *given, module_runner **runner, cJSON **device,
                     const char **arch, problem *why) {
    int64_t ordinal = 0;
    if (!option_integer(given, "device", 0, INT16_MAX, &ordinal, why)) {
        return false;
    }
    compiler_choose_gpu((int)ordinal);
    *runner = module_runner_open((int)ordinal, HUNT_WORKERS);
    *device = module_runner_device(*runner, why);
    if (*device == NULL && ordinal > 0) {
        return problem_within(why, "--device %d", (int)ordinal);
    }
    if (*device != NULL) {
        module_runner_start(*runner);
    }
    const char *own = *device != NULL ? json_string(*device, "arch") : "sm_90";
    *arch = option_value(given, "arch", own);
    if (!glob_matches("sm_[1-9][0-9]*", *arch)) {
        return problem_set(why, "--arch takes an architecture such as sm_90, not \"%s\"", *arch);
    }
    return *device == NULL || arch_number(*arch) == arch_number(own) ||
           problem_set(why, "--arch is %s, but the GPU is %s", *arch, own);
}

bool identify_chosen_compiler(const char *path, compiler *found, problem *why) {
    return compiler_identify(path, found, why) ||
           problem_set(why,
                       "%s; give --compiler the path of a ptxas, nvcc, libnvrtc or libnvJitLink",
                       why->text);
}

/* Stands in for libcuda.so.1: a GPU whose memory is the host's and whose kernels do nothing. It is
 * sm_90 with a CUDA 12.4 driver, unless FAKE_ARCH and FAKE_CUDA (such as 103 and 13000) say
 * otherwise.
 *
 * FAKE_GPU is one of:
 *     full        it has no memory left
 *     faulty      each wait fails, as after a stray write
 *     ecc         each wait fails with an ECC error
 *     lagging     a copy to it, or a fill, happens only at a wait or the default stream's next step
 *     no-jit      it compiles no PTX
 *     exclusive   one process at a time gets a context. Each locks the file gpu.lock, and adds a
 * byte */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define CALL __attribute__((visibility("default"))) int

enum { OUT_OF_MEMORY = 2, BUSY = 46, ECC_ERROR = 214, JIT_DISABLED = 223, ILLEGAL_ADDRESS = 700 };
enum { ATTRIBUTE_COMPUTE_MODE = 20, ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };
enum { EXCLUSIVE_PROCESS = 3 };

static int number_in(const char *variable, int absent) {
    const char *text = getenv(variable);
    return text != NULL ? (int)strtol(text, NULL, 10) : absent;
}

static int is(const char *state) {
    const char *chosen = getenv("FAKE_GPU");
    return chosen != NULL && strcmp(chosen, state) == 0;
}

static int succeed(void) {
    return 0;
}

/* NOLINTBEGIN: the names are the driver's, and so are the signatures that matter here. */
#define IDLE(name) CALL name(void) __attribute__((alias("succeed")))
IDLE(cuInit);
IDLE(cuDeviceGet);
IDLE(cuCtxSetCurrent);
IDLE(cuModuleUnload);
IDLE(cuModuleGetFunction);
IDLE(cuLaunchKernel);

CALL cuDriverGetVersion(int *version) {
    *version = number_in("FAKE_CUDA", 12040);
    return 0;
}

CALL cuGetErrorName(int error, const char **name) {
    *name = error == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : NULL;
    return 0;
}
CALL cuGetErrorString(int error, const char **text) __attribute__((alias("cuGetErrorName")));

CALL cuDeviceGetName(char *name, int size) {
    return snprintf(name, (size_t)size, "Fake GPU") < 0;
}

CALL cuDeviceGetAttribute(int *value, int attribute) {
    *value = 0;
    if (attribute == ATTRIBUTE_MAJOR) {
        *value = number_in("FAKE_ARCH", 90) / 10;
    } else if (attribute == ATTRIBUTE_MINOR) {
        *value = number_in("FAKE_ARCH", 90) % 10;
    } else if (attribute == ATTRIBUTE_COMPUTE_MODE && is("exclusive")) {
        *value = EXCLUSIVE_PROCESS;
    }
    return 0;
}

CALL cuDeviceTotalMem_v2(size_t *bytes) {
    *bytes = 1 << 30;
    return 0;
}

CALL cuDevicePrimaryCtxRetain(void **context) {
    if (is("exclusive")) {
        int lock = open("gpu.lock", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        if (flock(lock, LOCK_EX | LOCK_NB) != 0 || write(lock, ".", 1) != 1) {
            close(lock);
            return BUSY;
        }
    }
    *context = context;
    return 0;
}

CALL cuModuleLoadData(void **module) {
    *module = module;
    return is("no-jit") ? JIT_DISABLED : 0;
}

#include "fake_streams.h"

CALL cuCtxSynchronize(void) {
    if (is("ecc")) {
        return ECC_ERROR;
    }
    drain(&lagging);
    drain(&queued);
    return is("faulty") ? ILLEGAL_ADDRESS : 0;
}

CALL cuMemAlloc_v2(void **block, size_t bytes) {
    return is("full") || posix_memalign(block, 256, bytes) != 0 ? OUT_OF_MEMORY : 0;
}

CALL cuMemFree_v2(void *block) {
    free(block);
    return 0;
}

CALL cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) {
    return submit_lagging((step){.to = to, .from = from, .bytes = bytes});
}

CALL cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) {
    return submit(NULL, (step){.to = to, .from = from, .bytes = bytes});
}

CALL cuMemsetD8_v2(void *to, uint8_t byte, size_t bytes) {
    return submit_lagging((step){.to = to, .bytes = bytes, .byte = byte});
}
/* NOLINTEND */

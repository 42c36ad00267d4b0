// Stands in for both the driver and NVRTC, for as far as finding out whether a card is usable goes.
// DRIVER, CARDS, ARCHITECTURE and NVRTC are given when it is compiled; a version of 0 means "not there".
#include <string.h>

extern "C" {
int cuDriverGetVersion(int* version) { return *version = DRIVER, DRIVER ? 0 : 34; }
int cuInit(unsigned) { return CARDS ? 0 : 100; }
int cuDeviceGetCount(int* count) { return *count = CARDS, 0; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char* name, int, int) { return strcpy(name, "Mock card"), 0; }
int cuDeviceTotalMem_v2(size_t* bytes, int) { return *bytes = 1ull << 33, 0; }

int cuDeviceGetAttribute(int* value, int attribute, int) {
    enum { COMPUTE_MODE = 20, MAJOR = 75, MINOR = 76, EXCLUSIVE_PROCESS = 3 };
    if (attribute == COMPUTE_MODE) return *value = EXCLUSIVE_PROCESS, 0;
    return *value = attribute == MAJOR ? ARCHITECTURE / 10 : attribute == MINOR ? ARCHITECTURE % 10 : 8, 0;
}

int cuDevicePrimaryCtxRetain(void**, int) { return 46; }  // CUDA_ERROR_DEVICE_UNAVAILABLE
int cuGetErrorString(int, const char** text) { return *text = "busy or unavailable", 0; }

int nvrtcVersion(int* major, int* minor) { return *major = NVRTC, *minor = 0, NVRTC ? 0 : 11; }
int nvrtcGetNumSupportedArchs(int* count) { return *count = 2, 0; }
int nvrtcGetSupportedArchs(int* list) { return list[0] = 75, list[1] = 90, 0; }

#define FAILS(name) int name() { return 11; }
FAILS(nvrtcCreateProgram) FAILS(nvrtcCompileProgram) FAILS(nvrtcDestroyProgram)
FAILS(nvrtcGetProgramLogSize) FAILS(nvrtcGetProgramLog) FAILS(nvrtcGetCUBINSize) FAILS(nvrtcGetCUBIN)
}

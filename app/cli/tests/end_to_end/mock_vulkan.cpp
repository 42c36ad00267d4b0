// Stands in for Vulkan's loader and passes everything to the REAL one, but for what MOCK_VULKAN asks:
//   nvidia   every device says that it is one of NVIDIA's discrete GPUs
//   NAME     once MOCK_AFTER pipelines exist, that function fails: for lack of memory, or with a lost device
#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string>

using Function = int (*)(void*, void*, void*, void*);
using Lookup = void* (*)(void*, const char*);

static const std::string asked = getenv("MOCK_VULKAN");
static Lookup device_lookup;
static void* open_device;
static Function failing, properties;
static int (*create_pipelines)(void*, void*, uint32_t, void*, void*, void*);
static std::atomic<int> pipelines;

static int fail_in_time(void* a, void* b, void* c, void* d) {
    constexpr int OUT_OF_DEVICE_MEMORY = -2, DEVICE_LOST = -4;
    if (pipelines < atoi(getenv("MOCK_AFTER"))) return failing(a, b, c, d);
    if (asked == "vkAllocateMemory") return OUT_OF_DEVICE_MEMORY;
    // A lost device runs nothing, so its memory may be freed. The real one would go on, and crash.
    Function(device_lookup(open_device, "vkDeviceWaitIdle"))(open_device, nullptr, nullptr, nullptr);
    return DEVICE_LOST;
}

static int count_pipelines(void* device, void* cache, uint32_t count, void* infos, void* allocator, void* out) {
    pipelines += count;
    return create_pipelines(device, cache, count, infos, allocator, out);
}

static void claim_nvidia(void* device, uint32_t* fields) {
    properties(device, fields, nullptr, nullptr);
    fields[2] = 0x10de;  // vendorID
    fields[4] = 2;       // deviceType
}

static void* look_up_in_device(void* device, const char* name) {
    open_device = device;
    void* real = device_lookup(device, name);
    if (name == std::string("vkCreateComputePipelines")) {
        create_pipelines = decltype(create_pipelines)(real);
        return (void*)count_pipelines;
    }
    if (!real || name != asked) return real;
    failing = Function(real);
    return (void*)fail_in_time;
}

extern "C" void* vkGetInstanceProcAddr(void* instance, const char* name) {
    static const auto lookup = Lookup(dlsym(dlopen(REAL, RTLD_NOW), "vkGetInstanceProcAddr"));
    void* real = lookup(instance, name);
    if (real && name == std::string("vkGetDeviceProcAddr")) {
        device_lookup = Lookup(real);
        return (void*)look_up_in_device;
    }
    if (real && name == std::string("vkGetPhysicalDeviceProperties") && asked == "nvidia") {
        properties = Function(real);
        return (void*)claim_nvidia;
    }
    return real;
}

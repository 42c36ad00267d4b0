// Preloaded, it gives the process a file system with the fault that MOCK_FILE_SYSTEM names:
//   plain         no hard links, no RENAME_NOREPLACE and no O_TMPFILE, as on exFAT and some network mounts
//   folder_sync   syncing a folder fails
//   no_locks      locking fails, as on NFS without its lock manager
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <string>

static bool is_asked(const char* fault) { return getenv("MOCK_FILE_SYSTEM") == std::string(fault); }

// A filter, because these calls are made without the C library.
__attribute__((constructor)) static void take_features_away() {
    if (!is_asked("plain")) return;
    sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_linkat, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_renameat2, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[4])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)) _Exit(77);
}

extern "C" int mock_open(const char* path, int flags, int mode) __asm__("open64");
int mock_open(const char* path, int flags, int mode) {
    if (is_asked("plain") && (flags & O_TMPFILE) == O_TMPFILE) return errno = EOPNOTSUPP, -1;
    return ((int (*)(const char*, int, ...))dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}

extern "C" int fsync(int file) {
    struct stat about;
    if (is_asked("folder_sync") && fstat(file, &about) == 0 && S_ISDIR(about.st_mode)) return errno = EIO, -1;
    return ((int (*)(int))dlsym(RTLD_NEXT, "fsync"))(file);
}

extern "C" int mock_flock(int file, int operation) __asm__("flock");
int mock_flock(int file, int operation) {
    if (is_asked("no_locks")) return errno = ENOLCK, -1;
    return ((int (*)(int, int))dlsym(RTLD_NEXT, "flock"))(file, operation);
}

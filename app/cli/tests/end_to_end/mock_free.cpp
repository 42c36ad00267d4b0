// Preloaded, it reports any block that is freed or moved while it holds one of the texts in MOCK_SECRETS.
#include <malloc.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

extern "C" void __libc_free(void*);
extern "C" void* __libc_realloc(void*, size_t);

static void search(void* block) {
    const char* secrets = getenv("MOCK_SECRETS");
    while (block && secrets && *secrets) {
        size_t length = strcspn(secrets, ",");
        if (memmem(block, malloc_usable_size(block), secrets, length)) {
            const char report[] = "a secret was left in freed memory\n";
            if (write(STDERR_FILENO, report, sizeof report - 1) < 0) abort();
        }
        secrets += length + (secrets[length] == ',');
    }
}

extern "C" void free(void* block) { search(block), __libc_free(block); }
extern "C" void* realloc(void* block, size_t bytes) { return search(block), __libc_realloc(block, bytes); }

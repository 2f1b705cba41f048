/* The two functions that an engine defines for the freestanding archive. They check how they are called. */
#define _POSIX_C_SOURCE 200112L
#include <quatkern/kernels.h>
#include <stdio.h>
#include <stdlib.h>

static size_t bytes_in_use, alignments_in_use;

void *qk_allocate(size_t size, size_t align) {
    void *memory;
    if (size == 0 || align == 0 || (align & (align - 1))) abort();
    if (posix_memalign(&memory, align < sizeof(void *) ? sizeof(void *) : align, size)) return NULL;
    __atomic_add_fetch(&bytes_in_use, size, __ATOMIC_RELAXED);
    __atomic_add_fetch(&alignments_in_use, align, __ATOMIC_RELAXED);
    return memory;
}

void qk_deallocate(void *memory, size_t size, size_t align) {
    if (!memory) abort();
    __atomic_sub_fetch(&bytes_in_use, size, __ATOMIC_RELAXED);
    __atomic_sub_fetch(&alignments_in_use, align, __ATOMIC_RELAXED);
    free(memory);
}

__attribute__((destructor)) static void check_all_was_returned(void) {
    if (bytes_in_use == 0 && alignments_in_use == 0) return;
    fprintf(stderr, "%zu bytes were not returned as they were allocated\n", bytes_in_use);
    abort();
}

/* Preloaded into an AArch64 program, this zeroes with stores that a plugin sees. glibc's own `calloc` leaves that to
   the kernel or to `dc zva`, whose address QEMU does not report. */

#include <stdlib.h>
#include <string.h>

void *calloc(size_t count, size_t size) {
    /* Not `malloc`: the compiler would turn that and `memset` into a call of this very function. */
    void *block = reallocarray(NULL, count, size);
    return block == NULL ? NULL : memset(block, 0, count * size);
}

/*
 * Preloaded into a server. It appends all that getrandom returns to a file, each draw after its length
 * in one byte, and keeps no copy in memory. On SIGURG, the kernel saves the registers in a place that can be searched.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static int record;
static char saved_registers[1 << 16];
/* The injected fault: a copy of the last draw. It is not static, so that the compiler keeps it. */
char injected_copy[256];
static int injections;

static void note_signal(int number) {
    (void)number;
    /* A draw of no bytes says that the registers are saved. */
    if (write(record, "", 1) != 1) abort();
}

__attribute__((constructor)) static void start(void) {
    stack_t stack = {.ss_sp = saved_registers, .ss_size = sizeof saved_registers};
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_ONSTACK};
    record = open(getenv("RANDOMNESS_RECORD"), O_WRONLY | O_APPEND);
    injections = getenv("INJECT_A_COPY") != NULL;
    if (record < 0 || sigaltstack(&stack, NULL) != 0 || sigaction(SIGURG, &action, NULL) != 0) abort();
}

ssize_t getrandom(void *buffer, size_t wanted, unsigned flags) {
    ssize_t length = syscall(SYS_getrandom, buffer, wanted, flags);
    if (length > 0 && length < 256) {
        unsigned char prefix = length;
        struct iovec parts[] = {{&prefix, 1}, {buffer, length}};
        if (writev(record, parts, 2) != 1 + length) abort();
        if (injections) memcpy(injected_copy, buffer, length);
    }
    return length;
}

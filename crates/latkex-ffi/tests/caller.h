/* What the C tests share: assertions, and a caller who spoils one argument at a time. */

#undef NDEBUG
#include <assert.h>
#include <latkex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) assert((call) == LATKEX_OK)
#define FAILS(call, status, cause) assert((call) == (status) && strstr(latkex_last_error(), cause))

/* Buffers are on the heap and of the exact size, so that valgrind sees any access beyond them. */
typedef struct {
    uint8_t *bytes;
    size_t len;
} buffer;

static inline buffer allocate(size_t len) {
    buffer made = {malloc(len), len};
    assert(made.bytes);
    return made;
}

/* Counts the arguments of a call. The one at `target` is spoiled in the way that `fault` says. */
typedef struct {
    enum { NONE, NULL_POINTER, TOO_SHORT, TOO_LONG, ABSURD, FAULTS } fault;
    int target;
    latkex_status expected;
} spoiler;

static inline void *pointer(spoiler *s, int position, const void *good) {
    if (s->target != position || s->fault != NULL_POINTER) return (void *)good;
    s->expected = LATKEX_NULL_POINTER;
    return NULL;
}

static inline size_t length(spoiler *s, int position, size_t good, size_t least, size_t most) {
    if (s->target != position || s->fault < TOO_SHORT) return good;
    s->expected = LATKEX_WRONG_LENGTH;
    return s->fault == TOO_SHORT ? least - 1 : s->fault == TOO_LONG ? most + 1 : SIZE_MAX;
}

#define POINTER(position, good) pointer(s, position, good)
#define WITHIN(position, b, least, most) POINTER(position, (b).bytes), length(s, position, (b).len, least, most)
#define EXACT(position, b) WITHIN(position, b, (b).len, (b).len)
#define KEYS(position, b) WITHIN(position, b, 1, LATKEX_MAX_KEYS_LEN)

/* Leaves the function's steps if the call failed, as it must exactly when an argument was spoiled. */
#define STEP(call)                               \
    do {                                         \
        latkex_status status = (call);           \
        assert(status == s->expected);           \
        if (status != LATKEX_OK) goto clean_up;  \
    } while (0)

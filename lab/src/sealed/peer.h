/* What the programs in C share that answer the requests of peer.rs. */

#undef NDEBUG
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TURN_NS = 3000000, MOST_RUNS = 10000, REQUEST_ROOM = 256 };

static inline uint8_t *load(const char *path, size_t *len) {
    FILE *file = fopen(path, "rb");
    assert(file && fseek(file, 0, SEEK_END) == 0);
    *len = ftell(file);
    rewind(file);
    uint8_t *bytes = malloc(*len + 1);
    assert(bytes && fread(bytes, 1, *len, file) == *len && fclose(file) == 0);
    return bytes;
}

static long long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static int compare_times(const void *a, const void *b) {
    long long first = *(const long long *)a, second = *(const long long *)b;
    return (first > second) - (first < second);
}

static long long median_ns(void (*repeat)(void)) {
    static long long times[MOST_RUNS];
    size_t runs = 0;
    long long end = now_ns() + TURN_NS;
    do {
        long long start = now_ns();
        repeat();
        times[runs++] = now_ns() - start;
    } while (runs < MOST_RUNS && now_ns() < end);
    qsort(times, runs, sizeof *times, compare_times);
    return times[runs / 2];
}

/* `start` gets the `count` fields of each request but `time`. They last until the next such request. */
static int answer_requests(int count, void (*start)(char **fields), void (*repeat)(void)) {
    char line[REQUEST_ROOM], request[REQUEST_ROOM], *fields[count];
    while (fgets(line, sizeof line, stdin)) {
        if (strcmp(line, "time\n") == 0) {
            printf("%lld\n", median_ns(repeat));
        } else {
            char *rest = strcpy(request, line);
            for (int i = 0; i < count; i++) {
                fields[i] = strsep(&rest, ",\n");
                assert(fields[i]);
            }
            start(fields);
            puts("done");
        }
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}

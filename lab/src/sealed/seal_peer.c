/* Seals and opens with the C API. peer.rs describes the requests. For tests only: it takes no care of its secrets. */

#undef NDEBUG
#include <assert.h>
#include <latkex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TURN_NS = 3000000, MOST_RUNS = 10000 };
enum { ACTION, SCHEME, KDF, AEAD, INFO, AAD, FIELDS };

/* The last job. It has a public key to seal, or a private key to open. */
static struct job {
    latkex_public_key *public_key;
    latkex_private_key *private_key;
    uint8_t *input;
    const uint8_t *info;
    size_t input_len, info_len;
    latkex_seal_options options;
    char request[256];
} job;

static void check(latkex_status status) {
    if (status != LATKEX_OK) {
        fprintf(stderr, "error: %s\n", latkex_last_error());
        exit(EXIT_FAILURE);
    }
}

static uint8_t *load(const char *path, size_t *len) {
    FILE *file = fopen(path, "rb");
    assert(file && fseek(file, 0, SEEK_END) == 0);
    *len = ftell(file);
    rewind(file);
    uint8_t *bytes = malloc(*len + 1);
    assert(bytes && fread(bytes, 1, *len, file) == *len && fclose(file) == 0);
    return bytes;
}

static void prepare(const char *request) {
    latkex_public_key_free(job.public_key);
    latkex_private_key_free(job.private_key);
    free(job.input);
    job = (struct job){0};

    char *fields[FIELDS], *rest = strcpy(job.request, request);
    for (int i = 0; i < FIELDS; i++) {
        fields[i] = strsep(&rest, ",\n");
        assert(fields[i]);
    }
    job.input = load("input", &job.input_len);
    job.info = (const uint8_t *)fields[INFO];
    job.info_len = strlen(fields[INFO]);
    job.options = (latkex_seal_options){
        .aad = (const uint8_t *)fields[AAD],
        .aad_len = strlen(fields[AAD]),
        .kdf = atoi(fields[KDF]),
        .aead = atoi(fields[AEAD]),
    };

    latkex_kem *kem;
    size_t key_len;
    uint8_t *key = load("key", &key_len);
    check(latkex_kem_new(fields[SCHEME], &kem));
    check(strcmp(fields[ACTION], "seal") == 0 ? latkex_public_key_from_bytes(kem, key, key_len, &job.public_key)
                                              : latkex_private_key_from_seed(kem, key, key_len, &job.private_key));
    latkex_kem_free(kem);
    free(key);
}

static latkex_bytes *call(void) {
    latkex_bytes *out;
    const latkex_seal_options *options = &job.options;
    if (job.public_key) {
        check(latkex_public_key_seal(job.public_key, job.input, job.input_len, job.info, job.info_len, options, &out));
    } else {
        check(latkex_private_key_open(job.private_key, job.input, job.input_len, job.info, job.info_len, options,
                                      &out));
    }
    return out;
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

static long long median_ns(void) {
    static long long times[MOST_RUNS];
    size_t runs = 0;
    long long end = now_ns() + TURN_NS;
    do {
        long long start = now_ns();
        latkex_bytes_free(call());
        times[runs++] = now_ns() - start;
    } while (runs < MOST_RUNS && now_ns() < end);
    qsort(times, runs, sizeof *times, compare_times);
    return times[runs / 2];
}

int main(void) {
    char request[sizeof job.request];
    while (fgets(request, sizeof request, stdin)) {
        if (strcmp(request, "time\n") == 0) {
            printf("%lld\n", median_ns());
        } else {
            prepare(request);
            latkex_bytes *output = call();
            size_t len = latkex_bytes_len(output);
            FILE *file = fopen("output", "wb");
            assert(file && fwrite(latkex_bytes_data(output), 1, len, file) == len && fclose(file) == 0);
            latkex_bytes_free(output);
            puts("done");
        }
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}

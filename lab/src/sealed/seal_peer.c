/* Seals and opens with the C API. peer.rs describes the requests. For tests only: it takes no care of its secrets. */

#include <latkex.h>

#include "peer.h"

enum { ACTION, SCHEME, KDF, AEAD, INFO, AAD, FIELDS };

/* The last job. It has a public key to seal, or a secret key to open. */
static struct job {
    latkex_public_key *public_key;
    latkex_private_key *private_key;
    uint8_t *input;
    const uint8_t *info;
    size_t input_len, info_len;
    latkex_seal_options options;
} job;

static void check(latkex_status status) {
    if (status != LATKEX_OK) {
        fprintf(stderr, "error: %s\n", latkex_last_error());
        exit(EXIT_FAILURE);
    }
}

static void prepare(char **fields) {
    latkex_public_key_free(job.public_key);
    latkex_private_key_free(job.private_key);
    free(job.input);
    job = (struct job){0};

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

static void start(char **fields) {
    prepare(fields);
    latkex_bytes *output = call();
    size_t len = latkex_bytes_len(output);
    FILE *file = fopen("output", "wb");
    assert(file && fwrite(latkex_bytes_data(output), 1, len, file) == len && fclose(file) == 0);
    latkex_bytes_free(output);
}

static void repeat(void) {
    latkex_bytes_free(call());
}

int main(void) {
    return answer_requests(FIELDS, start, repeat);
}

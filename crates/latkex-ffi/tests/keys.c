/* Keys that last, as C sees them: every scheme and form, every way to call them wrongly, and many threads. */

#include "caller.h"

enum { THREADS = 4, ARGUMENTS = 43 };

#define CONTENTS(bytes) latkex_bytes_data(bytes), latkex_bytes_len(bytes)

/* A stored key has no one right length, so only an absurd one is a mistake of the caller's. */
static size_t stored_length(spoiler *s, int position, size_t good) {
    return s->fault == ABSURD ? length(s, position, good, 0, 0) : good;
}

#define STORED(position, bytes) \
    POINTER(position, latkex_bytes_data(bytes)), stored_length(s, position, latkex_bytes_len(bytes))

static int same(const latkex_bytes *a, const latkex_bytes *b) {
    return latkex_bytes_len(a) == latkex_bytes_len(b) && memcmp(latkex_bytes_data(a), CONTENTS(b)) == 0;
}

/* Calls every function on a scheme that has every form. Each form is made from a key that was read from the last. */
static void call_everything(const latkex_kem *kem, spoiler *s) {
    latkex_kem_info info, described;
    OK(latkex_kem_describe(kem, &info));
    buffer ciphertext = allocate(info.ciphertext_len), fingerprint = allocate(LATKEX_FINGERPRINT_LEN);
    buffer sent = allocate(info.shared_secret_len), received = allocate(info.shared_secret_len);
    latkex_private_key *keys[4] = {0};
    latkex_public_key *publics[3] = {0};
    latkex_bytes *forms[7] = {0};
    latkex_kem *kems[2] = {0};

    STEP(latkex_private_key_generate(POINTER(0, kem), POINTER(1, &keys[0])));
    STEP(latkex_private_key_to_pem(POINTER(2, keys[0]), POINTER(3, &forms[0])));
    STEP(latkex_private_key_from_file_contents(STORED(4, forms[0]), POINTER(5, &keys[1])));
    STEP(latkex_private_key_to_der(POINTER(6, keys[1]), POINTER(7, &forms[1])));
    STEP(latkex_private_key_to_seed(POINTER(8, keys[1]), POINTER(9, &forms[2])));
    STEP(latkex_private_key_from_seed(POINTER(10, kem), STORED(11, forms[2]), POINTER(12, &keys[2])));
    STEP(latkex_private_key_to_bytes(POINTER(13, keys[2]), POINTER(14, &forms[3])));
    STEP(latkex_private_key_from_bytes(POINTER(15, kem), STORED(16, forms[3]), POINTER(17, &keys[3])));
    STEP(latkex_private_key_kem(POINTER(18, keys[3]), POINTER(19, &kems[0])));

    STEP(latkex_private_key_public(POINTER(20, keys[0]), POINTER(21, &publics[0])));
    STEP(latkex_public_key_to_pem(POINTER(22, publics[0]), POINTER(23, &forms[4])));
    STEP(latkex_public_key_to_der(POINTER(24, publics[0]), POINTER(25, &forms[5])));
    STEP(latkex_public_key_from_file_contents(STORED(26, forms[5]), POINTER(27, &publics[1])));
    STEP(latkex_public_key_to_bytes(POINTER(28, publics[1]), POINTER(29, &forms[6])));
    buffer raw = {(uint8_t *)CONTENTS(forms[6])};
    STEP(latkex_public_key_from_bytes(POINTER(30, kem), EXACT(31, raw), POINTER(32, &publics[2])));
    STEP(latkex_public_key_kem(POINTER(33, publics[2]), POINTER(34, &kems[1])));
    STEP(latkex_public_key_fingerprint(POINTER(35, publics[2]), EXACT(36, fingerprint)));

    STEP(latkex_public_key_encapsulate(POINTER(37, publics[2]), EXACT(38, ciphertext), EXACT(39, sent)));
    STEP(latkex_private_key_decapsulate(POINTER(40, keys[3]), EXACT(41, ciphertext), EXACT(42, received)));
    assert(memcmp(sent.bytes, received.bytes, sent.len) == 0);
    for (size_t i = 0; i < 2; i++) {
        OK(latkex_kem_describe(kems[i], &described));
        assert(strcmp(described.name, info.name) == 0);
    }

clean_up:
    for (size_t i = 0; i < 4; i++) latkex_private_key_free(keys[i]);
    for (size_t i = 0; i < 3; i++) latkex_public_key_free(publics[i]);
    for (size_t i = 0; i < 7; i++) latkex_bytes_free(forms[i]);
    for (size_t i = 0; i < 2; i++) latkex_kem_free(kems[i]);
    free(ciphertext.bytes), free(fingerprint.bytes), free(sent.bytes), free(received.bytes);
}

static void test_wrong_arguments(const char *name) {
    latkex_kem *kem;
    OK(latkex_kem_new(name, &kem));
    call_everything(kem, &(spoiler){.fault = NONE});
    for (int target = 0; target < ARGUMENTS; target++) {
        for (int fault = NULL_POINTER; fault < FAULTS; fault++) {
            spoiler s = {fault, target, LATKEX_OK};
            call_everything(kem, &s);
            assert(fault != NULL_POINTER || s.expected != LATKEX_OK);
        }
    }
    latkex_kem_free(kem);
}

typedef struct {
    latkex_kem_info info;
    latkex_private_key *key;
    latkex_public_key *public_key;
} pair;

static void *exchange_twice(void *argument) {
    const pair *p = argument;
    buffer ciphertext = allocate(p->info.ciphertext_len);
    buffer sent = allocate(p->info.shared_secret_len), received = allocate(p->info.shared_secret_len);
    for (int i = 0; i < 2; i++) {
        OK(latkex_public_key_encapsulate(p->public_key, ciphertext.bytes, ciphertext.len, sent.bytes, sent.len));
        OK(latkex_private_key_decapsulate(p->key, ciphertext.bytes, ciphertext.len, received.bytes, received.len));
        assert(memcmp(sent.bytes, received.bytes, sent.len) == 0);
    }
    free(ciphertext.bytes), free(sent.bytes), free(received.bytes);
    return NULL;
}

/* A public key's file cannot choose a research scheme, and no file can overrule the caller's choice. */
static void test_naming(const latkex_kem *kem, const latkex_bytes *pem, const latkex_bytes *public_pem) {
    latkex_kem_info info;
    latkex_kem *other;
    latkex_private_key *key;
    latkex_public_key *public_key;
    OK(latkex_kem_describe(kem, &info));
    latkex_status unnamed = latkex_public_key_from_file_contents(CONTENTS(public_pem), &public_key);
    assert(unnamed == (info.maturity == LATKEX_RESEARCH ? LATKEX_BAD_KEY : LATKEX_OK));
    latkex_public_key_free(public_key);
    OK(latkex_private_key_from_file_contents_for(kem, CONTENTS(pem), &key));
    latkex_private_key_free(key);

    OK(latkex_kem_new("X25519MLKEM768", &other));
    FAILS(latkex_public_key_from_file_contents_for(other, CONTENTS(public_pem), &public_key), LATKEX_BAD_KEY, info.name);
    FAILS(latkex_private_key_from_file_contents_for(other, CONTENTS(pem), &key), LATKEX_BAD_KEY, info.name);
    FAILS(latkex_public_key_from_file_contents_for(NULL, CONTENTS(pem), &public_key), LATKEX_NULL_POINTER, "kem");
    latkex_kem_free(other);
}

/* Both halves of a new key go through PEM, and are then used by this many threads at once. */
static void store_and_use(const latkex_kem *kem, int thread_count) {
    pair loaded;
    latkex_private_key *key;
    latkex_public_key *public_key;
    latkex_bytes *pem, *public_pem, *again;
    OK(latkex_kem_describe(kem, &loaded.info));
    OK(latkex_private_key_generate(kem, &key));
    OK(latkex_private_key_public(key, &public_key));
    OK(latkex_private_key_to_pem(key, &pem));
    latkex_private_key_free(key);
    OK(latkex_public_key_to_pem(public_key, &public_pem));
    latkex_public_key_free(public_key);
    assert(strlen((const char *)latkex_bytes_data(pem)) == latkex_bytes_len(pem));

    FAILS(latkex_private_key_from_file_contents(CONTENTS(public_pem), &key), LATKEX_BAD_KEY, "public key");
    FAILS(latkex_public_key_from_file_contents(CONTENTS(pem), &public_key), LATKEX_BAD_KEY, "secret key");
    assert(key == NULL && public_key == NULL);
    OK(latkex_private_key_from_file_contents(CONTENTS(pem), &loaded.key));
    test_naming(kem, pem, public_pem);
    OK(latkex_public_key_from_file_contents_for(kem, CONTENTS(public_pem), &loaded.public_key));
    OK(latkex_private_key_to_pem(loaded.key, &again));
    assert(same(pem, again));

    pthread_t threads[THREADS];
    for (int i = 0; i < thread_count; i++) assert(pthread_create(&threads[i], NULL, exchange_twice, &loaded) == 0);
    for (int i = 0; i < thread_count; i++) assert(pthread_join(threads[i], NULL) == 0);

    latkex_bytes_free(pem), latkex_bytes_free(public_pem), latkex_bytes_free(again);
    latkex_private_key_free(loaded.key), latkex_public_key_free(loaded.public_key);
}

static size_t test_every_scheme(void) {
    size_t reusable = 0, index = 0;
    for (latkex_kem *kem; latkex_kem_new_by_index(index, &kem) == LATKEX_OK; index++) {
        if (latkex_kem_is_reusable(kem)) {
            store_and_use(kem, reusable++ == 0 ? THREADS : 1);
        } else {
            latkex_private_key *key;
            FAILS(latkex_private_key_generate(kem, &key), LATKEX_UNSUPPORTED, "one use");
            assert(key == NULL);
        }
        latkex_kem_free(kem);
    }
    return reusable;
}

static void test_bad_keys(void) {
    static uint8_t junk[2400];
    memset(junk, 0xff, sizeof junk);
    latkex_kem *kem;
    latkex_private_key *key;
    latkex_public_key *public_key;
    OK(latkex_kem_new("ML-KEM-768", &kem));
    FAILS(latkex_private_key_from_bytes(kem, junk, 2400, &key), LATKEX_BAD_KEY, "secret key");
    FAILS(latkex_private_key_from_bytes(kem, junk, 64, &key), LATKEX_BAD_KEY, "from_seed");
    FAILS(latkex_private_key_from_seed(kem, junk, 63, &key), LATKEX_BAD_KEY, "63 bytes instead of 64");
    FAILS(latkex_public_key_from_bytes(kem, junk, 1184, &public_key), LATKEX_REFUSED, "coefficient");
    assert(latkex_private_key_from_file_contents(junk, 0, &key) == LATKEX_BAD_KEY);
    assert(latkex_public_key_from_file_contents(junk, sizeof junk, &public_key) == LATKEX_BAD_KEY);
    latkex_kem_free(kem);
}

static void test_missing_forms(void) {
    latkex_kem *kem;
    latkex_private_key *key, *expanded;
    latkex_public_key *public_key;
    latkex_bytes *form;
    OK(latkex_kem_new("ees443ep1", &kem));
    OK(latkex_private_key_generate(kem, &key));
    OK(latkex_private_key_public(key, &public_key));
    FAILS(latkex_private_key_to_seed(key, &form), LATKEX_UNSUPPORTED, "seed");
    FAILS(latkex_private_key_from_seed(kem, (const uint8_t *)"seed", 4, &expanded), LATKEX_UNSUPPORTED, "seed");
    assert(latkex_private_key_to_der(key, &form) == LATKEX_UNSUPPORTED);
    assert(latkex_public_key_to_der(public_key, &form) == LATKEX_UNSUPPORTED);
    assert(form == NULL && latkex_bytes_data(NULL) == NULL && latkex_bytes_len(NULL) == 0);
    assert(!latkex_kem_is_reusable(NULL));
    latkex_public_key_free(public_key), latkex_private_key_free(key), latkex_kem_free(kem);
}

int main(void) {
    test_wrong_arguments("ML-KEM-512");
    test_bad_keys();
    test_missing_forms();
    printf("%zu reusable schemes passed\n", test_every_scheme());
    return 0;
}

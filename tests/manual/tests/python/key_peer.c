/* The commands of `latkex key`, on the C API. For tests only: it takes no care of its secrets, and its arguments must
 * come in this order.
 *
 *     key generate SCHEME --out FILE
 *     key public KEY [--out FILE --der]
 *     key encapsulate KEY --ciphertext FILE --secret FILE [--scheme NAME]
 *     key decapsulate KEY --ciphertext FILE --secret FILE
 */

#undef NDEBUG
#include <assert.h>
#include <latkex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint8_t contents[1 << 17], ciphertext[1 << 15], shared[64];

static void check(latkex_status status) {
    if (status != LATKEX_OK) {
        fprintf(stderr, "error: %s\n", latkex_last_error());
        exit(EXIT_FAILURE);
    }
}

static size_t load(const char *path, uint8_t *buffer, size_t room) {
    FILE *file = fopen(path, "rb");
    assert(file);
    size_t len = fread(buffer, 1, room, file);
    assert(feof(file) && fclose(file) == 0);
    return len;
}

static void save(const char *path, const uint8_t *bytes, size_t len) {
    FILE *file = fopen(path, "wb");
    assert(file && fwrite(bytes, 1, len, file) == len && fclose(file) == 0);
}

static latkex_private_key *load_private_key(const char *path) {
    latkex_private_key *key;
    check(latkex_private_key_from_file_contents(contents, load(path, contents, sizeof contents), &key));
    return key;
}

static latkex_kem_info sizes_of(const latkex_kem *kem) {
    latkex_kem_info info;
    check(latkex_kem_describe(kem, &info));
    assert(info.ciphertext_len <= sizeof ciphertext && info.shared_secret_len <= sizeof shared);
    return info;
}

static void generate(const char *scheme, const char *key_path) {
    latkex_kem *kem;
    latkex_private_key *key;
    latkex_bytes *pem;
    check(latkex_kem_new(scheme, &kem));
    check(latkex_private_key_generate(kem, &key));
    check(latkex_private_key_to_pem(key, &pem));
    save(key_path, latkex_bytes_data(pem), latkex_bytes_len(pem));
}

static void print_public_key(const char *key_path) {
    latkex_public_key *key;
    latkex_bytes *pem;
    check(latkex_private_key_public(load_private_key(key_path), &key));
    check(latkex_public_key_to_pem(key, &pem));
    fputs((const char *)latkex_bytes_data(pem), stdout);
}

static void save_public_der(const char *key_path, const char *der_path) {
    latkex_public_key *key;
    latkex_bytes *der;
    check(latkex_private_key_public(load_private_key(key_path), &key));
    check(latkex_public_key_to_der(key, &der));
    save(der_path, latkex_bytes_data(der), latkex_bytes_len(der));
}

/* `scheme` may be NULL. */
static void encapsulate(const char *key_path, const char *ciphertext_path, const char *secret_path,
                        const char *scheme) {
    latkex_public_key *key;
    latkex_kem *kem;
    size_t len = load(key_path, contents, sizeof contents);
    if (scheme) {
        check(latkex_kem_new(scheme, &kem));
        check(latkex_public_key_from_file_contents_for(kem, contents, len, &key));
    } else {
        check(latkex_public_key_from_file_contents(contents, len, &key));
        check(latkex_public_key_kem(key, &kem));
    }
    latkex_kem_info info = sizes_of(kem);
    check(latkex_public_key_encapsulate(key, ciphertext, info.ciphertext_len, shared, info.shared_secret_len));
    save(ciphertext_path, ciphertext, info.ciphertext_len);
    save(secret_path, shared, info.shared_secret_len);
}

static void decapsulate(const char *key_path, const char *ciphertext_path, const char *secret_path) {
    latkex_private_key *key = load_private_key(key_path);
    latkex_kem *kem;
    check(latkex_private_key_kem(key, &kem));
    latkex_kem_info info = sizes_of(kem);
    size_t ciphertext_len = load(ciphertext_path, ciphertext, sizeof ciphertext);
    check(latkex_private_key_decapsulate(key, ciphertext, ciphertext_len, shared, info.shared_secret_len));
    save(secret_path, shared, info.shared_secret_len);
}

int main(int argc, char **argv) {
    if (argc == 6 && strcmp(argv[2], "generate") == 0) {
        generate(argv[3], argv[5]);
    } else if (argc == 4 && strcmp(argv[2], "public") == 0) {
        print_public_key(argv[3]);
    } else if (argc == 7 && strcmp(argv[2], "public") == 0) {
        save_public_der(argv[3], argv[5]);
    } else if ((argc == 8 || argc == 10) && strcmp(argv[2], "encapsulate") == 0) {
        encapsulate(argv[3], argv[5], argv[7], argc == 10 ? argv[9] : NULL);
    } else if (argc == 8 && strcmp(argv[2], "decapsulate") == 0) {
        decapsulate(argv[3], argv[5], argv[7]);
    } else {
        fprintf(stderr, "wrong usage\n");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

/* A key that lasts: it is kept in a file, and opens a message that was sealed to it.
 *
 *     cc stored_key.c $(pkg-config --cflags --libs latkex) -o stored_key
 *     ./stored_key FILE
 *
 * If FILE does not exist, a new X-Wing key is written there.
 */

#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <latkex.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void check(latkex_status status) {
    if (status != LATKEX_OK) {
        fprintf(stderr, "error: %s\n", latkex_last_error());
        exit(EXIT_FAILURE);
    }
}

static void check_system(int succeeded, const char *subject) {
    if (!succeeded) {
        perror(subject);
        exit(EXIT_FAILURE);
    }
}

/* The compiler may drop a memset before free, but not these writes. */
static void wipe(void *secret, size_t len) {
    for (volatile uint8_t *byte = secret; len > 0; len--) {
        *byte++ = 0;
    }
}

/* The file is for its owner alone, and replaces no other. stdio is avoided, since its buffers are never wiped. */
static void create_key(const char *path) {
    latkex_kem *kem;
    latkex_private_key *key;
    latkex_bytes *pem;
    check(latkex_kem_new("X-Wing", &kem));
    check(latkex_private_key_generate(kem, &key));
    check(latkex_private_key_to_pem(key, &pem));

    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    check_system(file >= 0, path);
    ssize_t written = write(file, latkex_bytes_data(pem), latkex_bytes_len(pem));
    if (written != (ssize_t)latkex_bytes_len(pem) || close(file) != 0) {
        fprintf(stderr, "%s: the key could not be written\n", path);
        unlink(path);
        exit(EXIT_FAILURE);
    }

    latkex_bytes_free(pem);
    latkex_private_key_free(key);
    latkex_kem_free(kem);
}

static latkex_private_key *load_key(const char *path) {
    static uint8_t contents[1 << 17];
    int file = open(path, O_RDONLY);
    check_system(file >= 0, path);
    ssize_t len = read(file, contents, sizeof contents);
    check_system(len >= 0 && close(file) == 0, path);

    latkex_private_key *key;
    check(latkex_private_key_from_file_contents(contents, (size_t)len, &key));
    wipe(contents, (size_t)len);
    return key;
}

/* Anyone who has the public key can seal: the receiver does not learn who did. */
static void send_and_receive(const latkex_private_key *key) {
    static const uint8_t info[] = "example.org mailbox v1", message[] = "attack at dawn";
    latkex_public_key *public_key;
    latkex_bytes *sealed, *text;
    check(latkex_private_key_public(key, &public_key));
    check(latkex_public_key_seal(public_key, message, sizeof message - 1, info, sizeof info - 1, NULL, &sealed));

    check(latkex_private_key_open(key, latkex_bytes_data(sealed), latkex_bytes_len(sealed), info, sizeof info - 1, NULL,
                                  &text));
    printf("opened: %s\n", (const char *)latkex_bytes_data(text));

    latkex_bytes_free(text);
    latkex_bytes_free(sealed);
    latkex_public_key_free(public_key);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: stored_key FILE\n");
        return EXIT_FAILURE;
    }
    if (access(argv[1], F_OK) != 0) {
        create_key(argv[1]);
    }
    latkex_private_key *key = load_key(argv[1]);
    send_and_receive(key);
    latkex_private_key_free(key);
    return EXIT_SUCCESS;
}

/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file hybrid_version.h
 * \brief What each version of the handshake provides to hybrid_handshake.c.
 **/

#ifndef TOR_HYBRID_VERSION_H
#define TOR_HYBRID_VERSION_H

#include "feature/hybrid/hybrid.h"

#include "core/crypto/onion_crypto.h"

#include <latkex.h>

/** What a handshake settles for its hop. */
typedef struct hybrid_outcome_t {
  circuit_params_t params;
  /** The key stream opens with this many bytes for the relay cipher. The next
   * DIGEST_LEN are the nonce KH. */
  size_t cipher_keys_len;
  uint8_t stream[MAX_RELAY_KEY_MATERIAL_LEN + DIGEST_LEN];
} hybrid_outcome_t;

/** The relay that answers a request. */
typedef struct hybrid_relay_t {
  const uint8_t *id;
  latkex_onion_key key;
  const circuit_params_t *consensus_params;
} hybrid_relay_t;

/** The three steps. Each returns the length of what it wrote, if anything; or
 * -1, with the cause in *<b>why</b>. */
typedef struct hybrid_version_t {
  int (*start)(uint16_t type, const extend_info_t *relay,
               onion_handshake_state_t *state, uint8_t *request,
               size_t request_room, const char **why);
  int (*respond)(uint16_t type, const hybrid_relay_t *relay,
                 const uint8_t *request, size_t request_len, uint8_t *reply,
                 size_t reply_room, hybrid_outcome_t *outcome,
                 const char **why);
  int (*finish)(onion_handshake_state_t *state, const uint8_t *reply,
                size_t reply_len, hybrid_outcome_t *outcome, const char **why);
} hybrid_version_t;

extern const hybrid_version_t hybrid_v1;
extern const hybrid_version_t hybrid_v2;

/** A hop that has negotiated nothing. */
#define HYBRID_CLASSIC_PARAMS (circuit_params_t) { \
  .crypto_alg = RELAY_CRYPTO_ALG_TOR1, .cell_fmt = RELAY_CELL_FORMAT_V0 }

/** A step's result: <b>len</b>, unless the library's call failed. */
static inline int
hybrid_result(latkex_status status, size_t len, const char **why)
{
  if (status == LATKEX_OK)
    return (int) len;
  *why = latkex_last_error();
  return -1;
}

#endif /* !defined(TOR_HYBRID_VERSION_H) */

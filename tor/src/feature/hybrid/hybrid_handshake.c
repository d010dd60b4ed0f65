/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file hybrid_handshake.c
 * \brief The three steps of a hybrid handshake, through latkex's C API.
 *
 * A hybrid hop negotiates nothing. Like an ntor hop, it gets the classic relay
 * cipher and no congestion control.
 **/

#include "feature/hybrid/hybrid.h"

#include "core/crypto/onion_crypto.h"
#include "core/or/circuitlist.h"
#include "core/or/crypt_path.h"
#include "core/or/onion.h"
#include "feature/nodelist/describe.h"
#include "lib/crypt_ops/crypto_curve25519.h"
#include "lib/crypt_ops/crypto_util.h"
#include "lib/ctime/di_ops.h"

#include "core/or/crypt_path_st.h"
#include "core/or/extend_info_st.h"
#include "core/or/origin_circuit_st.h"

#include <latkex.h>

/** The key stream: Df, Db, Kf and Kb, then the nonce KH. */
typedef struct key_stream_t {
  uint8_t relay_keys[CPATH_KEY_MATERIAL_LEN];
  uint8_t nonce[DIGEST_LEN];
} key_stream_t;

/** Move <b>stream</b> to where Tor wants it. */
static void
hand_over(key_stream_t *stream, uint8_t *keys, size_t *keys_len,
          uint8_t *nonce, circuit_params_t *params)
{
  tor_assert(*keys_len >= sizeof(stream->relay_keys));
  *keys_len = sizeof(stream->relay_keys);
  memcpy(keys, stream->relay_keys, *keys_len);
  memcpy(nonce, stream->nonce, sizeof(stream->nonce));
  memwipe(stream, 0, sizeof(*stream));
  *params = (circuit_params_t) {
    .crypto_alg = RELAY_CRYPTO_ALG_TOR1,
    .cell_fmt = RELAY_CELL_FORMAT_V0,
  };
}

/** The caller frees the result, which <b>info</b> describes. */
static latkex_handshake *
look_up(int type, latkex_handshake_info *info)
{
  latkex_handshake *handshake = NULL;
  latkex_handshake_new_by_tor_type(type, &handshake);
  const latkex_status status = latkex_handshake_describe(handshake, info);
  tor_assert(status == LATKEX_OK);
  return handshake;
}

/** For onion_skin_create(). When the hop must be hybrid, this overrules the
 * type that Tor has put in <b>create</b>. */
int
hybrid_start(const origin_circuit_t *circ, create_cell_t *create, int type,
             const extend_info_t *relay, onion_handshake_state_t *state,
             uint8_t *request, size_t request_room)
{
  const uint16_t hybrid_type = hybrid_type_for_next_hop(circ);
  if (!hybrid_type)
    return onion_skin_create(type, relay, state, request, request_room);

  latkex_handshake_info info;
  latkex_handshake *handshake = look_up(hybrid_type, &info);
  tor_assert(info.request_len <= request_room);
  const latkex_status status = latkex_handshake_start(
      handshake, (const uint8_t *) relay->identity_digest, DIGEST_LEN,
      relay->curve25519_onion_key.public_key, CURVE25519_PUBKEY_LEN,
      &state->hybrid, request, info.request_len);
  latkex_handshake_free(handshake);
  if (status != LATKEX_OK) {
    log_warn(LD_HANDSHAKE, "HybridHandshake: %s", latkex_last_error());
    return -1;
  }

  create->cell_type = CELL_CREATE2;
  create->handshake_type = state->tag = hybrid_type;
  return (int) info.request_len;
}

/** For onion_skin_server_handshake(). Runs on a worker thread. */
int
hybrid_respond(int type, const uint8_t *request, size_t request_len,
               const server_onion_keys_t *onion_keys,
               const circuit_params_t *consensus_params, uint8_t *reply,
               size_t reply_room, uint8_t *keys, size_t *keys_len,
               uint8_t *nonce, circuit_params_t *params)
{
  if (!hybrid_is_type(type)) {
    return onion_skin_server_handshake(type, request, request_len, onion_keys,
                                       consensus_params, reply, reply_room,
                                       keys, keys_len, nonce, params);
  }

  /* Tor's keys can be searched but not listed, so pick the one that follows
   * the identity in the request. The library refuses the junk key. */
  const curve25519_keypair_t *pair = onion_keys->junk_keypair;
  if (request_len >= DIGEST_LEN + CURVE25519_PUBKEY_LEN) {
    pair = dimap_search(onion_keys->curve25519_key_map, request + DIGEST_LEN,
                        onion_keys->junk_keypair);
  }
  latkex_onion_key key;
  memcpy(key.secret_key, pair->seckey.secret_key, sizeof(key.secret_key));
  memcpy(key.public_key, pair->pubkey.public_key, sizeof(key.public_key));

  key_stream_t stream;
  latkex_handshake_info info;
  latkex_handshake *handshake = look_up(type, &info);
  tor_assert(info.reply_len <= reply_room);
  const latkex_status status = latkex_handshake_respond(
      handshake, onion_keys->my_identity, DIGEST_LEN, &key, 1, request,
      request_len, reply, info.reply_len, (uint8_t *) &stream, sizeof(stream));
  latkex_handshake_free(handshake);
  memwipe(&key, 0, sizeof(key));
  if (status != LATKEX_OK) {
    log_info(LD_HANDSHAKE, "Refused a hybrid handshake: %s",
             latkex_last_error());
    return -1;
  }

  hand_over(&stream, keys, keys_len, nonce, params);
  return (int) info.reply_len;
}

/** Log classical hops too, so that the log shows when there are none. */
static void
log_keyed_hop(const origin_circuit_t *circ, int type)
{
  const crypt_path_t *hop = cpath_get_next_non_open_hop(circ->cpath);
  latkex_handshake_info info = { .name = "a classical handshake" };
  latkex_handshake *handshake =
    hybrid_is_type(type) ? look_up(type, &info) : NULL;

  log_info(LD_HANDSHAKE, "Circuit %"PRIu32", hop %d, %s, is keyed by %s.",
           circ->global_identifier, circuit_get_cpath_opened_len(circ) + 1,
           extend_info_describe(hop->extend_info), info.name);
  latkex_handshake_free(handshake);
}

/** For onion_skin_client_handshake(). */
int
hybrid_finish(const origin_circuit_t *circ, int type,
              onion_handshake_state_t *state, const uint8_t *reply,
              size_t reply_len, uint8_t *keys, size_t *keys_len,
              uint8_t *nonce, circuit_params_t *params, const char **why)
{
  if (hybrid_is_type(type)) {
    key_stream_t stream;
    if (latkex_handshake_finish(&state->hybrid, reply, reply_len,
                                (uint8_t *) &stream,
                                sizeof(stream)) != LATKEX_OK) {
      *why = latkex_last_error();
      return -1;
    }
    hand_over(&stream, keys, keys_len, nonce, params);
  } else if (onion_skin_client_handshake(type, state, reply, reply_len, keys,
                                         keys_len, nonce, params, why) < 0) {
    return -1;
  }

  log_keyed_hop(circ, type);
  return 0;
}

/** If <b>state</b> is hybrid, wipe its secrets and return true. The tag
 * stays, as a record of how the hop was keyed. */
bool
hybrid_release_state(onion_handshake_state_t *state)
{
  latkex_client_free(state->hybrid);
  state->hybrid = NULL;
  return hybrid_is_type(state->tag);
}

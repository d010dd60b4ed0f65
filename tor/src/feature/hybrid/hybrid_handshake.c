/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file hybrid_handshake.c
 * \brief Passes each step of a handshake to Tor, or to one of our versions.
 **/

#include "feature/hybrid/hybrid_version.h"

#include "core/or/onion.h"
#include "lib/crypt_ops/crypto_curve25519.h"
#include "lib/crypt_ops/crypto_util.h"
#include "lib/ctime/di_ops.h"

#include "core/or/crypt_path_st.h"

static const hybrid_version_t *
steps_of(int type)
{
  return hybrid_version_of(type) == 1 ? &hybrid_v1 : &hybrid_v2;
}

/** Copy <b>outcome</b> to where Tor wants it. */
static void
hand_over(const hybrid_outcome_t *outcome, uint8_t *keys, size_t *keys_len,
          uint8_t *nonce, circuit_params_t *params)
{
  tor_assert(*keys_len >= outcome->cipher_keys_len);
  *keys_len = outcome->cipher_keys_len;
  memcpy(keys, outcome->stream, *keys_len);
  memcpy(nonce, outcome->stream + *keys_len, DIGEST_LEN);
  *params = outcome->params;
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

  const char *why = NULL;
  const int request_len = steps_of(hybrid_type)->start(
      hybrid_type, relay, state, request, request_room, &why);
  if (request_len < 0) {
    log_warn(LD_HANDSHAKE, "HybridHandshake: %s", why);
    return -1;
  }

  create->cell_type = CELL_CREATE2;
  create->handshake_type = state->tag = hybrid_type;
  return request_len;
}

/** Tor's keys can be searched but not listed, so pick the one that follows the
 * identity in <b>request</b>. The library refuses the junk key. */
static void
find_onion_key(const server_onion_keys_t *onion_keys, const uint8_t *request,
               size_t request_len, latkex_onion_key *key)
{
  const curve25519_keypair_t *pair = onion_keys->junk_keypair;
  if (request_len >= DIGEST_LEN + CURVE25519_PUBKEY_LEN) {
    pair = dimap_search(onion_keys->curve25519_key_map, request + DIGEST_LEN,
                        onion_keys->junk_keypair);
  }
  memcpy(key->secret_key, pair->seckey.secret_key, sizeof(key->secret_key));
  memcpy(key->public_key, pair->pubkey.public_key, sizeof(key->public_key));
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

  hybrid_relay_t relay = {
    .id = onion_keys->my_identity, .consensus_params = consensus_params,
  };
  find_onion_key(onion_keys, request, request_len, &relay.key);

  hybrid_outcome_t outcome;
  const char *why = NULL;
  const int reply_len = steps_of(type)->respond(
      type, &relay, request, request_len, reply, reply_room, &outcome, &why);
  if (reply_len < 0)
    log_info(LD_HANDSHAKE, "Refused a hybrid handshake: %s", why);
  else
    hand_over(&outcome, keys, keys_len, nonce, params);

  memwipe(&relay, 0, sizeof(relay));
  memwipe(&outcome, 0, sizeof(outcome));
  return reply_len;
}

/** For onion_skin_client_handshake(). */
int
hybrid_finish(int type, onion_handshake_state_t *state, const uint8_t *reply,
              size_t reply_len, uint8_t *keys, size_t *keys_len,
              uint8_t *nonce, circuit_params_t *params, const char **why)
{
  if (!hybrid_is_type(type)) {
    return onion_skin_client_handshake(type, state, reply, reply_len, keys,
                                       keys_len, nonce, params, why);
  }

  hybrid_outcome_t outcome;
  const int result =
    steps_of(type)->finish(state, reply, reply_len, &outcome, why);
  if (result == 0) {
    hand_over(&outcome, keys, keys_len, nonce, params);
    state->chosen_params = *params;
  }
  memwipe(&outcome, 0, sizeof(outcome));
  return result;
}

/** If <b>state</b> is hybrid, wipe its secrets and return true. The tag and
 * the parameters stay, as a record of how the hop was keyed. */
bool
hybrid_release_state(onion_handshake_state_t *state)
{
  latkex_client_free(state->hybrid);
  state->hybrid = NULL;
  latkex_client_v2_free(state->hybrid_v2);
  state->hybrid_v2 = NULL;
  return hybrid_is_type(state->tag);
}

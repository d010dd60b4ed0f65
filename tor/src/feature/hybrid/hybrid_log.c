/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file hybrid_log.c
 * \brief Tells a client's user what each hop and each circuit really got.
 * Classical ones are logged too, so that the log shows when there are none.
 **/

#define CRYPT_PATH_PRIVATE

#include "feature/hybrid/hybrid.h"

#include "core/or/circuitbuild.h"
#include "core/or/circuitlist.h"
#include "feature/nodelist/describe.h"

#include "core/or/crypt_path_st.h"
#include "core/or/origin_circuit_st.h"

#include <latkex.h>

static void
log_handshake(const origin_circuit_t *circ, const crypt_path_t *hop)
{
  const uint16_t type = hop->handshake_state.tag;
  latkex_handshake *handshake = NULL;
  latkex_handshake_info info = { .name = "a classical handshake" };
  if (hybrid_is_type(type)) {
    /* Both versions have the same names. */
    latkex_handshake_new_by_tor_type(HYBRID_TYPE(1, HYBRID_INSTANCE(type)),
                                     &handshake);
    latkex_handshake_describe(handshake, &info);
  }

  log_info(LD_HANDSHAKE, "Circuit %"PRIu32", hop %d, %s, is keyed by %s.",
           circ->global_identifier, circuit_get_cpath_opened_len(circ),
           extend_info_describe(hop->extend_info), info.name);
  latkex_handshake_free(handshake);
}

static int
key_bits(const crypt_path_t *hop)
{
  if (hop->pvt_crypto.kind == RCK_CGO)
    return hybrid_cgo_bits_in_use(hop->pvt_crypto.c.cgo.fwd);
  /* This cipher's state is opaque, so go by what it was set up as. */
  const relay_crypto_alg_t alg = hop->handshake_state.chosen_params.crypto_alg;
  return alg == RELAY_CRYPTO_ALG_TOR1_HSC ? 256 : 128;
}

/** For circuit_log_path(), once <b>hop</b> is open. */
void
hybrid_log_hop(const crypt_path_t *hop, int severity, unsigned int domain,
               origin_circuit_t *circ)
{
  circuit_log_path(severity, domain, circ);
  log_handshake(circ, hop);
  log_info(LD_HANDSHAKE, "Circuit %"PRIu32", hop %d, has type 0x%04x, %s with "
           "%d-bit keys, and %s.",
           circ->global_identifier, circuit_get_cpath_opened_len(circ),
           hop->handshake_state.tag,
           hop->pvt_crypto.kind == RCK_CGO ? "CGO" : "AES-CTR", key_bits(hop),
           hop->ccontrol ? "congestion control" : "no congestion control");
}

void
hybrid_log_conflux(const circuit_t *circ, uint8_t new_purpose)
{
  if (new_purpose == CIRCUIT_PURPOSE_CONFLUX_LINKED &&
      circ->purpose != new_purpose && CIRCUIT_IS_ORIGIN(circ)) {
    log_info(LD_HANDSHAKE, "Circuit %"PRIu32" is linked by conflux.",
             CONST_TO_ORIGIN_CIRCUIT(circ)->global_identifier);
  }
}

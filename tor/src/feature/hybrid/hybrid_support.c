/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file hybrid_support.c
 * \brief What our options ask for, and what relays advertise.
 **/

#include "feature/hybrid/hybrid.h"

#include "app/config/config.h"
#include "core/or/protover.h"

#include "feature/nodelist/node_st.h"
#include "feature/nodelist/routerinfo_st.h"
#include "feature/nodelist/routerstatus_st.h"

#include <latkex.h>

static int
validate_handshake(or_options_t *options, char **msg)
{
  latkex_handshake *handshake = NULL;
  latkex_handshake_info info = { .tor_type = 0 };

  options->HybridHandshakeInstance_ = 0;
  if (!options->HybridHandshake)
    return 0;

  if (latkex_handshake_new(options->HybridHandshake, &handshake) == LATKEX_OK)
    latkex_handshake_describe(handshake, &info);
  latkex_handshake_free(handshake);

  if (!hybrid_is_type(info.tor_type)) {
    tor_asprintf(msg, "HybridHandshake is %s, but must be mlkem768, "
                 "newhope2016, ees443ep1 or null.",
                 escaped(options->HybridHandshake));
    return -1;
  }
  options->HybridHandshakeInstance_ = HYBRID_INSTANCE(info.tor_type);
  return 0;
}

static int
validate_version(or_options_t *options, char **msg)
{
  const char *version = options->HybridHandshakeVersion;

  options->HybridHandshakeVersion_ = 0;
  if (!version || !strcasecmp(version, "auto"))
    return 0;

  if (strcmp(version, "1") && strcmp(version, "2")) {
    tor_asprintf(msg, "HybridHandshakeVersion is %s, but must be auto, 1 "
                 "or 2.", escaped(version));
    return -1;
  }
  /* Whoever insists on a version must not get classical circuits. */
  if (!options->HybridHandshake) {
    *msg = tor_strdup("HybridHandshakeVersion needs HybridHandshake.");
    return -1;
  }
  options->HybridHandshakeVersion_ = version[0] - '0';
  return 0;
}

/** Turn our options' texts into numbers, or say in *<b>msg</b> why not. */
int
hybrid_validate_options(or_options_t *options, char **msg)
{
  if (validate_handshake(options, msg) < 0)
    return -1;
  return validate_version(options, msg);
}

bool
hybrid_is_configured(void)
{
  return get_options()->HybridHandshakeInstance_ != 0;
}

/** Fill in <b>flags</b> with Tor's <b>summarize</b>, and add ours. */
void
hybrid_summarize_protocols(
    void (*summarize)(protover_summary_flags_t *, const char *),
    protover_summary_flags_t *flags, const char *protocols)
{
  summarize(flags, protocols);
  flags->supports_hybrid_v1 =
    protocol_list_supports_protocol(protocols, PRT_RELAY, HYBRID_V1_PROTOVER);
  flags->supports_hybrid_v2 =
    protocol_list_supports_protocol(protocols, PRT_RELAY, HYBRID_V2_PROTOVER);
}

/** An unknown relay, whose <b>node</b> is NULL, advertises nothing. */
static bool
advertises(const node_t *node, int version)
{
  if (!node || (!node->rs && !node->ri))
    return false;
  const protover_summary_flags_t *flags =
    node->rs ? &node->rs->pv : &node->ri->pv;
  return version == 1 ? flags->supports_hybrid_v1 : flags->supports_hybrid_v2;
}

/** The latest version that <b>node</b> advertises and our options allow, or 0
 * if there is none. */
int
hybrid_version_for(const node_t *node)
{
  const int insisted = get_options()->HybridHandshakeVersion_;
  if (insisted)
    return advertises(node, insisted) ? insisted : 0;
  if (advertises(node, 2))
    return 2;
  return advertises(node, 1) ? 1 : 0;
}

bool
hybrid_takes_large_cells(const node_t *node)
{
  return advertises(node, 1) || advertises(node, 2);
}

/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file test_hybrid.c
 * \brief Reassembly at the client, where no honest relay sends bad fragments.
 * The relay's side is tested over a real link.
 **/

#define CIRCUITLIST_PRIVATE

#include "feature/hybrid/hybrid.h"

#include "core/or/circuitlist.h"
#include "core/or/onion.h"
#include "test/test.h"

#include "core/or/crypt_path_st.h"
#include "core/or/origin_circuit_st.h"
#include "core/or/relay_msg_st.h"

#define FULL RELAY_PAYLOAD_SIZE_MAX
#define REFUSED (-END_CIRC_REASON_TORPROTOCOL)

static crypt_path_t next_hop = { .state = CPATH_STATE_AWAITING_KEYS };
static crypt_path_t last_hop = { .state = CPATH_STATE_OPEN, .next = &next_hop };
static crypt_path_t other_hop = { .state = CPATH_STATE_OPEN, .next = &last_hop };
static extended_cell_t delivered;
static int delivery_count;

static int
deliver(const relay_msg_t *msg, circuit_t *circ, edge_connection_t *conn,
        crypt_path_t *hop)
{
  (void) conn;
  (void) hop;
  ++delivery_count;
  return hybrid_parse_extended(circ, &delivered, msg->command, msg->body,
                               msg->length);
}

/** Receive <b>len</b> bytes: <b>opening</b>, and then copies of
 * <b>filling</b>. */
static int
receive_from(crypt_path_t *hop, uint8_t command, circuit_t *circ,
             uint16_t opening, uint8_t filling, uint16_t len)
{
  uint8_t body[FULL];
  memset(body, filling, sizeof(body));
  set_uint16(body, htons(opening));
  const relay_msg_t msg = { .command = command, .body = body, .length = len };
  return hybrid_receive(deliver, &msg, circ, NULL, hop);
}

static int
receive(circuit_t *circ, uint16_t opening, uint8_t filling, uint16_t len)
{
  return receive_from(&last_hop, RELAY_COMMAND_EXTENDED2, circ, opening,
                      filling, len);
}

static circuit_t *
new_circuit(void)
{
  circuit_t *circ = TO_CIRCUIT(origin_circuit_new());
  circ->purpose = CIRCUIT_PURPOSE_C_GENERAL;
  return circ;
}

static void
test_fragments_are_joined(void *unused)
{
  circuit_t *circ = new_circuit();
  (void) unused;

  tt_int_op(receive(circ, 1000, 'a', FULL), OP_EQ, 0);
  tt_int_op(receive(circ, 0, 'b', FULL), OP_EQ, 0);
  tt_int_op(delivery_count, OP_EQ, 0);
  tt_int_op(receive(circ, 0, 'c', 2 + 8), OP_EQ, 0);
  tt_int_op(delivery_count, OP_EQ, 1);
  tt_int_op(delivered.created_cell.handshake_len, OP_EQ, 1000);
  tt_mem_op(delivered.created_cell.reply + 494, OP_EQ, "aabb", 4);
  tt_mem_op(delivered.created_cell.reply + 990, OP_EQ, "bbcccccccc", 10);
  tt_ptr_op(circ->hybrid_partial, OP_EQ, NULL);

 done:
  circuit_free(circ);
}

static void
test_bad_fragments_are_refused(void *unused)
{
  circuit_t *circ = new_circuit();
  (void) unused;

  /* Orphaned, oversized, cut short. */
  tt_int_op(receive(circ, 0, 'a', FULL), OP_EQ, REFUSED);
  tt_int_op(receive(circ, MAX_CREATED_LEN + 1, 'a', FULL), OP_EQ, REFUSED);
  tt_int_op(receive(circ, 1000, 'a', FULL - 1), OP_EQ, REFUSED);

  /* From a hop that was not asked. */
  tt_int_op(receive_from(&other_hop, RELAY_COMMAND_EXTENDED2, circ, 1000, 'a',
                         FULL), OP_EQ, REFUSED);

  /* After a good start: cut short, too much, a new start. */
  tt_int_op(receive(circ, MAX_CREATED_LEN, 'a', FULL), OP_EQ, 0);
  tt_int_op(receive(circ, 0, 'b', FULL - 1), OP_EQ, REFUSED);
  tt_int_op(receive(circ, 500, 'a', FULL), OP_EQ, 0);
  tt_int_op(receive(circ, 0, 'b', 2 + 5), OP_EQ, REFUSED);
  tt_int_op(receive(circ, 1000, 'a', FULL), OP_EQ, 0);
  tt_int_op(receive(circ, 1000, 'a', FULL), OP_EQ, REFUSED);

  /* After a good start: another command, another hop. */
  tt_int_op(receive(circ, 1000, 'a', FULL), OP_EQ, 0);
  tt_int_op(receive_from(&last_hop, RELAY_COMMAND_DROP, circ, 0, 'b', FULL),
            OP_EQ, REFUSED);
  tt_int_op(receive(circ, 1000, 'a', FULL), OP_EQ, 0);
  tt_int_op(receive_from(&other_hop, RELAY_COMMAND_EXTENDED2, circ, 0, 'b',
                         FULL), OP_EQ, REFUSED);

  tt_int_op(delivery_count, OP_EQ, 0);
  tt_ptr_op(circ->hybrid_partial, OP_EQ, NULL);

 done:
  circuit_free(circ);
}

struct testcase_t hybrid_tests[] = {
  { "joined", test_fragments_are_joined, TT_FORK, NULL, NULL },
  { "refused", test_bad_fragments_are_refused, TT_FORK, NULL, NULL },
  END_OF_TESTCASES
};

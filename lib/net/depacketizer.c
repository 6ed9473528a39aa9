#include "net/depacketizer.h"

#include "net/message.h"
#include "net/reassembly.h"

typedef struct {
  GBytes *body;
  PlugSetup *setup;
} Generation;

struct _PlugDepacketizer {
  guint player_id;
  PlugPlayout *playout;
  PlugSequence sequence;
  PlugStamp last_stamp;
  PlugReassembly data_reassembly;
  PlugReassembly setup_reassembly;
  Generation generations[PLUG_DATAGRAM_N_GENERATIONS];
  guint newest_generation;
  gint64 newest_sequence; /* extended */
};

/* The memory that @setup takes, which can be far more than its size on the network. */
static gsize
measure_setup (const PlugSetup *setup)
{
  const PlugHeader *header = setup->header;

  if (header == NULL)
    return g_bytes_get_size (setup->codec_headers->pdata[0]);
  return 2 * g_bytes_get_size (header->bytes) + header->n_nodes * sizeof (PlugNode) +
      header->n_properties * sizeof (PlugProperty) + header->n_values * sizeof (float);
}

static void
forget_generation (PlugDepacketizer *self, guint number)
{
  Generation *generation = &self->generations[number];

  if (generation->setup != NULL)
    plug_memory_budget_release (self->playout->budget, measure_setup (generation->setup));
  g_clear_pointer (&generation->body, g_bytes_unref);
  g_clear_pointer (&generation->setup, plug_setup_unref);
}

static void
forget_run (PlugDepacketizer *self)
{
  for (guint i = 0; i < PLUG_DATAGRAM_N_GENERATIONS; i++)
    forget_generation (self, i);
  plug_reassembly_clear (&self->data_reassembly);
  plug_reassembly_clear (&self->setup_reassembly);
  plug_playout_drop_without_setup (self->playout);
}

PlugDepacketizer *
plug_depacketizer_new (guint player_id, PlugPlayout *playout)
{
  PlugDepacketizer *self = g_new0 (PlugDepacketizer, 1);

  self->player_id = player_id;
  self->playout = playout;
  self->data_reassembly.budget = self->setup_reassembly.budget = playout->budget;
  playout->numbers = &self->sequence;
  return self;
}

void
plug_depacketizer_free (PlugDepacketizer *self)
{
  forget_run (self);
  g_free (self);
}

void
plug_depacketizer_restart (PlugDepacketizer *self)
{
  plug_sequence_restart (&self->sequence);
}

/* Generation numbers wrap, so every setup but the previous one is forgotten as out of date. */
static void
enter_generation (PlugDepacketizer *self, guint number)
{
  if (number == self->newest_generation)
    return;

  guint previous = self->newest_generation;

  for (guint i = 0; i < PLUG_DATAGRAM_N_GENERATIONS; i++) {
    if (i != previous)
      forget_generation (self, i);
  }
  plug_reassembly_clear (&self->setup_reassembly);
  self->newest_generation = number;
}

static gboolean
adopt_setup (PlugDepacketizer *self, const PlugDatagram *datagram, GBytes *body)
{
  Generation *generation = &self->generations[datagram->generation];

  if (generation->body != NULL && g_bytes_equal (generation->body, body))
    return TRUE;

  g_autoptr (PlugSetup) setup =
      plug_message_unpack_setup (body, self->player_id, datagram->is_voice);

  if (setup == NULL || !plug_memory_budget_reserve (self->playout->budget, measure_setup (setup)))
    return FALSE;
  forget_generation (self, datagram->generation);
  *generation = (Generation){ g_bytes_ref (body), plug_setup_ref (setup) };
  plug_playout_supply_setup (self->playout, datagram->generation, setup);
  return TRUE;
}

/* The pieces of a setup add up over its repeats, so that even a large one gets through loss. */
static gboolean
add_setup (PlugDepacketizer *self, const PlugDatagram *datagram)
{
  g_autoptr (GBytes) body = NULL;

  return plug_reassembly_add (&self->setup_reassembly, datagram->generation, datagram, &body) &&
      (body == NULL || adopt_setup (self, datagram, body));
}

static gboolean
add_data (
    PlugDepacketizer *self, const PlugDatagram *datagram, gint64 extended_sequence, guint64 arrival)
{
  g_autoptr (GBytes) body = NULL;
  gint64 first_sequence = extended_sequence - datagram->piece;
  PlugStamp *stamp = &self->last_stamp;

  if (!plug_reassembly_add (&self->data_reassembly, first_sequence, datagram, &body))
    return FALSE;
  if (body == NULL)
    return TRUE;

  gint64 expected = stamp->sent + (gint64) (arrival - stamp->arrival);

  *stamp = (PlugStamp){ plug_datagram_time_from_ticks (datagram->ticks, expected), 0, arrival };
  plug_playout_add (self->playout,
      &(PlugHeld){ .sort_key = first_sequence,
          .last_sort_key = extended_sequence,
          .stamp = *stamp,
          .type = datagram->type,
          .body = body,
          .setup = self->generations[datagram->generation].setup,
          .generation = datagram->generation });
  return TRUE;
}

gboolean
plug_depacketizer_add (
    PlugDepacketizer *self, const PlugDatagram *datagram, guint32 fingerprint, guint64 arrival)
{
  PlugNetStats *stats = self->playout->stats;
  guint64 n_lost = self->sequence.n_lost;
  gint64 extended_sequence;
  PlugSequenceVerdict verdict = plug_sequence_add_number (&self->sequence, datagram->sequence,
      PLUG_DATAGRAM_SEQUENCE_BITS, fingerprint, arrival, &extended_sequence);

  stats->lost += self->sequence.n_lost - n_lost;
  if (verdict == PLUG_SEQUENCE_DUPLICATE) {
    stats->duplicate++;
    return TRUE;
  }
  if (verdict == PLUG_SEQUENCE_RESTART)
    forget_run (self);
  if (extended_sequence > self->newest_sequence) {
    self->newest_sequence = extended_sequence;
    enter_generation (self, datagram->generation);
  }
  return datagram->type == PLUG_MESSAGE_SETUP
      ? add_setup (self, datagram)
      : add_data (self, datagram, extended_sequence, arrival);
}

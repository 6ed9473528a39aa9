/* The intake of Plug's own datagrams: it joins pieces, and keeps the setups that they refer to. */
#include "net/intake-private.h"
#include "net/message.h"

/* A header of few bytes can describe a great many properties. */
static gsize
measure_setup (const PlugNetSetup *setup)
{
  const PlugHeader *header = setup->header;

  if (header == NULL)
    return g_bytes_get_size (setup->opus_head);
  return 2 * g_bytes_get_size (header->bytes) + header->n_nodes * sizeof (PlugNode) +
      header->n_properties * sizeof (PlugProperty) + header->n_values * sizeof (float);
}

static void
forget_generation (PlugIntake *intake, guint number)
{
  PlugGeneration *generation = &intake->generations[number];

  if (generation->setup != NULL)
    plug_budget_give_back (intake->playout->budget, measure_setup (generation->setup));
  g_clear_pointer (&generation->body, g_bytes_unref);
  g_clear_pointer (&generation->setup, plug_net_setup_unref);
}

void
plug_intake_forget_run (PlugIntake *intake)
{
  for (guint i = 0; i < PLUG_DATAGRAM_N_GENERATIONS; i++)
    forget_generation (intake, i);
  plug_pieces_clear (&intake->data_pieces);
  plug_pieces_clear (&intake->setup_pieces);
  plug_playout_drop_without_setup (intake->playout);
}

/* The numbers that come next were last used long ago, for other setups. */
static void
enter_generation (PlugIntake *intake, guint number)
{
  if (number == intake->newest_generation)
    return;

  guint previous = intake->newest_generation;

  for (guint i = 0; i < PLUG_DATAGRAM_N_GENERATIONS; i++) {
    if (i != previous)
      forget_generation (intake, i);
  }
  plug_pieces_clear (&intake->setup_pieces);
  intake->newest_generation = number;
}

static gboolean
take_setup (PlugIntake *intake, const PlugDatagram *datagram, GBytes *body)
{
  PlugGeneration *generation = &intake->generations[datagram->generation];

  if (generation->body != NULL && g_bytes_equal (generation->body, body))
    return TRUE;

  g_autoptr (PlugNetSetup) setup =
      plug_message_unpack_setup (body, intake->player_id, datagram->is_voice);

  if (setup == NULL || !plug_budget_take (intake->playout->budget, measure_setup (setup)))
    return FALSE;
  forget_generation (intake, datagram->generation);
  *generation = (PlugGeneration){ g_bytes_ref (body), plug_net_setup_ref (setup) };
  plug_playout_supply_setup (intake->playout, datagram->generation, setup);
  return TRUE;
}

/* The pieces of a setup add up over its repeats, so that even a large one gets through loss. */
static gboolean
add_setup (PlugIntake *intake, const PlugDatagram *datagram)
{
  g_autoptr (GBytes) body = NULL;

  return plug_pieces_add (&intake->setup_pieces, datagram->generation, datagram, &body) &&
      (body == NULL || take_setup (intake, datagram, body));
}

static gboolean
add_data (PlugIntake *intake, const PlugDatagram *datagram, gint64 rank, guint64 arrival)
{
  g_autoptr (GBytes) body = NULL;
  gint64 first_rank = rank - datagram->piece;
  PlugStamp *stamp = &intake->last_stamp;

  if (!plug_pieces_add (&intake->data_pieces, first_rank, datagram, &body))
    return FALSE;
  if (body == NULL)
    return TRUE;

  gint64 expected = stamp->sent + (gint64) (arrival - stamp->arrival);

  *stamp = (PlugStamp){ plug_datagram_time_from_ticks (datagram->ticks, expected), 0, arrival };
  plug_playout_add (intake->playout,
      &(PlugHeld){ .rank = first_rank,
          .last_rank = rank,
          .stamp = *stamp,
          .type = datagram->type,
          .body = body,
          .setup = intake->generations[datagram->generation].setup,
          .generation = datagram->generation });
  return TRUE;
}

gboolean
plug_intake_add_own (
    PlugIntake *intake, const PlugDatagram *datagram, guint32 print, guint64 arrival)
{
  PlugNetStats *stats = intake->playout->stats;
  guint64 n_lost = intake->sequence.n_lost;
  gint64 rank;
  PlugSequenceVerdict verdict = plug_sequence_add_number (
      &intake->sequence, datagram->sequence, PLUG_DATAGRAM_SEQUENCE_BITS, print, arrival, &rank);

  stats->lost += intake->sequence.n_lost - n_lost;
  if (verdict == PLUG_SEQUENCE_DUPLICATE) {
    stats->duplicate++;
    return TRUE;
  }
  if (verdict == PLUG_SEQUENCE_RESTART)
    plug_intake_forget_run (intake);
  if (rank > intake->newest_rank) {
    intake->newest_rank = rank;
    enter_generation (intake, datagram->generation);
  }
  return datagram->type == PLUG_MESSAGE_SETUP ? add_setup (intake, datagram)
                                              : add_data (intake, datagram, rank, arrival);
}

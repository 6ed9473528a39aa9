#include "net/intake.h"

#include "net/message.h"

#define MILLISECOND G_GUINT64_CONSTANT (1000000)

/* With nothing to number datagrams, one that repeats the last this soon is a copy. The quickest
 * trackers send every 4 ms. */
#define COPY_TIME (3 * MILLISECOND)

/* A longer hole in a sender's times is a pause, and not loss. */
#define MAX_LOSS_TIME (1000 * MILLISECOND)

/* Where times are optional, they put frames in order if they are this fine, and fall no further. */
#define MAX_ORDERING_RESOLUTION MILLISECOND
#define MAX_DISORDER (100 * MILLISECOND)

typedef struct {
  GBytes *body;
  PlugNetSetup *setup;
} Generation;

struct _PlugIntake {
  guint player_id;
  PlugPlayout *playout;
  PlugSequence sequence;
  PlugStamp last_stamp;

  /* For Plug's own protocol. */
  PlugPieces data_pieces;
  PlugPieces setup_pieces;
  Generation generations[PLUG_DATAGRAM_N_GENERATIONS];
  guint newest_generation;

  /* For the others. */
  const PlugProtocol *protocol;
  gpointer reader;
  PlugHeader *reader_header;
  PlugNetSetup *setup; /* made from that */
  guint32 print;       /* of the last datagram */
  guint64 arrival;
  gint64 newest_rank;
  gboolean has_running_clock;
  gint64 interval; /* between the times of frames, or 0 */

  gint64 origin;
  PlugNetSetup *undated; /* the last setup to have been given the origin, or NULL */
  PlugNetSetup *dated;   /* what became of it */
};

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
  Generation *generation = &intake->generations[number];

  if (generation->setup != NULL)
    plug_budget_give_back (intake->playout->budget, measure_setup (generation->setup));
  g_clear_pointer (&generation->body, g_bytes_unref);
  g_clear_pointer (&generation->setup, plug_net_setup_unref);
}

static void
forget_run (PlugIntake *intake)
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
  Generation *generation = &intake->generations[datagram->generation];

  if (generation->body != NULL && g_bytes_equal (generation->body, body))
    return TRUE;

  g_autoptr (PlugNetSetup) setup =
      plug_message_unpack_setup (body, intake->player_id, datagram->is_voice);

  if (setup == NULL || !plug_budget_take (intake->playout->budget, measure_setup (setup)))
    return FALSE;
  forget_generation (intake, datagram->generation);
  *generation = (Generation){ g_bytes_ref (body), plug_net_setup_ref (setup) };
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

static gboolean
add_own (PlugIntake *intake, const PlugDatagram *datagram, guint32 print, guint64 arrival)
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
    forget_run (intake);
  if (rank > intake->newest_rank) {
    intake->newest_rank = rank;
    enter_generation (intake, datagram->generation);
  }
  return datagram->type == PLUG_MESSAGE_SETUP ? add_setup (intake, datagram)
                                              : add_data (intake, datagram, rank, arrival);
}

/* Counts the frames that would have fitted between two times, and uncounts a straggler. */
static void
count_loss_by_time (PlugIntake *intake, gint64 step)
{
  PlugNetStats *stats = intake->playout->stats;

  if (step < 0)
    stats->lost -= stats->lost > 0;
  if (step < (gint64) MILLISECOND || step > (gint64) MAX_LOSS_TIME)
    return;
  if (intake->interval == 0 || step < intake->interval * 3 / 4)
    intake->interval = step;

  gint64 n_intervals = (step + intake->interval / 2) / intake->interval;

  stats->lost += (guint64) n_intervals - 1;
  intake->interval += (MIN (step, 2 * intake->interval) - intake->interval) / 32;
}

/* Such a sender's clock may be coarse or stuck, and its frames may be alike without being copies.
 */
static PlugSequenceVerdict
rank_by_optional_time (PlugIntake *intake, const PlugReading *reading, gint64 *rank)
{
  PlugSequence *sequence = &intake->sequence;

  if (reading->has_time && reading->resolution <= MAX_ORDERING_RESOLUTION) {
    gint64 previous = intake->last_stamp.sent;
    guint32 print = plug_sequence_print (
        (const guint8 *) reading->values, reading->header->n_values * sizeof (float));

    if (reading->time + (gint64) MAX_DISORDER < previous)
      plug_sequence_restart (sequence);
    intake->has_running_clock |= previous != PLUG_UNSTAMPED && reading->time != previous;

    PlugSequenceVerdict verdict = plug_sequence_add_time (
        sequence, reading->time, print + (guint32) reading->time, reading->arrival, rank);

    if (verdict != PLUG_SEQUENCE_DUPLICATE || intake->has_running_clock)
      return verdict;
  }
  *rank = plug_sequence_add_next (sequence);
  return PLUG_SEQUENCE_NEW;
}

static gboolean
rank_reading (PlugIntake *intake, const PlugReading *reading, gint64 *rank)
{
  PlugSequence *sequence = &intake->sequence;
  guint64 n_lost = sequence->n_lost;
  PlugSequenceVerdict verdict;

  if (intake->protocol->order == PLUG_ORDER_SEQUENCE) {
    verdict = plug_sequence_add_number (
        sequence, reading->sequence, 32, intake->print, reading->arrival, rank);
    intake->playout->stats->lost += sequence->n_lost - n_lost;
  } else if (intake->protocol->order == PLUG_ORDER_TIME) {
    verdict =
        plug_sequence_add_time (sequence, reading->time, intake->print, reading->arrival, rank);
    if (verdict == PLUG_SEQUENCE_NEW)
      count_loss_by_time (intake, *rank - intake->newest_rank);
  } else {
    verdict = rank_by_optional_time (intake, reading, rank);
  }

  if (verdict == PLUG_SEQUENCE_DUPLICATE)
    return FALSE;
  intake->newest_rank = MAX (intake->newest_rank, *rank);
  return TRUE;
}

static PlugStamp
stamp_reading (PlugIntake *intake, const PlugReading *reading)
{
  PlugStamp stamp = { reading->has_time ? reading->time : PLUG_UNSTAMPED, reading->resolution,
    reading->arrival };
  gboolean stands_still = stamp.sent == intake->last_stamp.sent &&
      stamp.arrival > intake->last_stamp.arrival + 2 * stamp.resolution;

  /* Some senders fill the field with a constant. Their frames would be later and later. */
  if (stands_still)
    stamp.sent = PLUG_UNSTAMPED;
  else if (stamp.sent != intake->last_stamp.sent)
    intake->last_stamp = stamp;
  return stamp;
}

static void
add_reading (const PlugReading *reading, gpointer user_data)
{
  PlugIntake *intake = user_data;
  gsize size = reading->values != NULL ? reading->header->n_values * sizeof (float) : 0;
  gint64 rank;

  if (!rank_reading (intake, reading, &rank)) {
    intake->playout->stats->duplicate++;
    return;
  }
  if (reading->header != intake->reader_header) {
    g_clear_pointer (&intake->reader_header, plug_header_unref);
    g_clear_pointer (&intake->setup, plug_net_setup_unref);
    intake->reader_header = plug_header_ref (reading->header);
    intake->setup =
        plug_net_setup_new_for_player (PLUG_NET_RAW, reading->header, intake->player_id);
  }

  g_autoptr (GBytes) body = g_bytes_new (reading->values, size);

  plug_playout_add (intake->playout,
      &(PlugHeld){ .rank = rank,
          .last_rank = rank,
          .stamp = stamp_reading (intake, reading),
          .type = reading->values != NULL ? PLUG_MESSAGE_FRAME : PLUG_MESSAGE_GAP,
          .body = body,
          .setup = intake->setup });
}

static gboolean
add_other (PlugIntake *intake, const guint8 *data, gsize size, guint32 print, guint64 arrival)
{
  if (intake->protocol->order == PLUG_ORDER_ARRIVAL && print == intake->print &&
      arrival < intake->arrival + COPY_TIME) {
    intake->playout->stats->duplicate++;
    return TRUE;
  }
  plug_intake_advance (intake, arrival);
  intake->print = print;
  intake->arrival = arrival;
  return intake->protocol->read (intake->reader, data, size, arrival);
}

void
plug_intake_add (PlugIntake *intake, const guint8 *data, gsize size, const PlugDatagram *datagram,
    guint64 arrival)
{
  PlugNetStats *stats = intake->playout->stats;
  guint32 print = plug_sequence_print (data, size);

  stats->packets++;
  stats->bytes += size;
  if (intake->protocol != NULL ? !add_other (intake, data, size, print, arrival)
                               : !add_own (intake, datagram, print, arrival))
    stats->rejected++;
}

PlugIntake *
plug_intake_new (PlugProtocolId protocol, const PlugProtocolOptions *options, guint player_id,
    PlugPlayout *playout)
{
  PlugIntake *intake = g_new0 (PlugIntake, 1);

  intake->player_id = player_id;
  intake->playout = playout;
  intake->data_pieces.budget = intake->setup_pieces.budget = playout->budget;
  intake->protocol = plug_protocol_get (protocol);
  if (intake->protocol != NULL) {
    intake->reader = intake->protocol->reader_new (options, add_reading, intake);
    intake->last_stamp.sent = PLUG_UNSTAMPED;
  }
  if (intake->protocol == NULL || intake->protocol->order == PLUG_ORDER_SEQUENCE)
    playout->numbers = &intake->sequence;
  return intake;
}

void
plug_intake_free (PlugIntake *intake)
{
  forget_run (intake);
  intake->playout->numbers = NULL;
  if (intake->protocol != NULL)
    intake->protocol->reader_free (intake->reader);
  g_clear_pointer (&intake->reader_header, plug_header_unref);
  g_clear_pointer (&intake->setup, plug_net_setup_unref);
  g_clear_pointer (&intake->undated, plug_net_setup_unref);
  g_clear_pointer (&intake->dated, plug_net_setup_unref);
  g_free (intake);
}

static void
date_setup (PlugIntake *intake, PlugNetSetup *setup)
{
  g_autoptr (PlugHeader) header = plug_header_copy (setup->header);

  intake->protocol->set_origin (header, intake->origin);
  plug_header_seal (header, NULL);
  g_clear_pointer (&intake->undated, plug_net_setup_unref);
  g_clear_pointer (&intake->dated, plug_net_setup_unref);
  intake->undated = plug_net_setup_ref (setup);
  intake->dated = plug_net_setup_new (setup->encoding, header);
}

void
plug_intake_note_origin (PlugIntake *intake, PlugNetItem *item, gint64 sent)
{
  if (intake->protocol == NULL || intake->protocol->set_origin == NULL)
    return;
  if (intake->undated == NULL && sent != PLUG_UNSTAMPED)
    intake->origin = (gint64) ((guint64) sent - item->time);
  if (item->setup != intake->undated)
    date_setup (intake, item->setup);
  plug_net_setup_unref (item->setup);
  item->setup = plug_net_setup_ref (intake->dated);
}

void
plug_intake_restart (PlugIntake *intake)
{
  plug_sequence_restart (&intake->sequence);
}

guint64
plug_intake_get_deadline (const PlugIntake *intake)
{
  if (intake->protocol == NULL || intake->protocol->get_deadline == NULL)
    return PLUG_NEVER;
  return intake->protocol->get_deadline (intake->reader);
}

void
plug_intake_advance (PlugIntake *intake, guint64 now)
{
  guint64 deadline = plug_intake_get_deadline (intake);

  if (deadline != PLUG_NEVER && deadline <= now)
    intake->protocol->time_out (intake->reader);
}

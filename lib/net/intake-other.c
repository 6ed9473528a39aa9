/* The intake of the other protocols: it ranks and stamps what their readers give. */
#include "base/units.h"
#include "net/intake-private.h"

/* With nothing to number datagrams, one that repeats the last this soon is a copy. The quickest
 * trackers send every 4 ms. */
#define COPY_TIME (3 * PLUG_MILLISECOND)

/* A longer hole in a sender's times is a pause, and not loss. */
#define MAX_LOSS_TIME (1000 * PLUG_MILLISECOND)

/* Where times are optional, they put frames in order if they are this fine, and fall no further. */
#define MAX_ORDERING_RESOLUTION PLUG_MILLISECOND
#define MAX_DISORDER (100 * PLUG_MILLISECOND)

/* Counts the frames that would have fitted between two times, and uncounts a straggler. */
static void
count_loss_by_time (PlugIntake *intake, gint64 step)
{
  PlugNetStats *stats = intake->playout->stats;

  if (step < 0)
    stats->lost -= stats->lost > 0;
  if (step < PLUG_MILLISECOND || step > (gint64) MAX_LOSS_TIME)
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

gboolean
plug_intake_add_other (
    PlugIntake *intake, const guint8 *data, gsize size, guint32 print, guint64 arrival)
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
plug_intake_open_reader (PlugIntake *intake, const PlugProtocolOptions *options)
{
  intake->reader = intake->protocol->reader_new (options, add_reading, intake);
  intake->last_stamp.sent = PLUG_UNSTAMPED;
}

void
plug_intake_close_reader (PlugIntake *intake)
{
  intake->protocol->reader_free (intake->reader);
  g_clear_pointer (&intake->reader_header, plug_header_unref);
  g_clear_pointer (&intake->setup, plug_net_setup_unref);
  g_clear_pointer (&intake->undated, plug_net_setup_unref);
  g_clear_pointer (&intake->dated, plug_net_setup_unref);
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

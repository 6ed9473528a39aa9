#include "net/depacketizer-foreign.h"

#include "net/stamp-filter.h"

/* With nothing to number datagrams, one that repeats the last this soon is a copy. The quickest
 * trackers send every 4 ms. */
#define COPY_TIME (3 * PLUG_MILLISECOND)

/* Timestamps are used to reorder frames only if their resolution is at least this fine. */
#define MAX_ORDERING_RESOLUTION PLUG_MILLISECOND

struct _PlugForeignDepacketizer {
  guint player_id;
  PlugPlayout *playout;
  PlugSequence sequence;
  PlugStampFilter stamps;
  PlugStamp last_stamp;

  const PlugProtocol *protocol;
  gpointer reader;
  PlugHeader *reader_header;
  PlugSetup *setup;    /* that header, with the player id */
  guint32 fingerprint; /* of the last datagram */
  guint64 arrival;

  gint64 origin;             /* the sender's clock at running time 0 */
  PlugSetup *without_origin; /* the last setup to which the origin was added, or NULL */
  PlugSetup *with_origin;    /* the result */
};

static PlugStamp
stamp_coarsely (PlugForeignDepacketizer *self, const PlugReading *reading)
{
  PlugStamp stamp = { reading->has_time ? reading->time : PLUG_UNSTAMPED, reading->resolution,
    reading->arrival };
  gboolean stands_still = stamp.sent == self->last_stamp.sent &&
      stamp.arrival > self->last_stamp.arrival + 2 * stamp.resolution;

  /* Some senders fill the field with a constant. Their frames would be later and later. */
  if (stands_still)
    stamp.sent = PLUG_UNSTAMPED;
  else if (stamp.sent != self->last_stamp.sent)
    self->last_stamp = stamp;
  return stamp;
}

static gboolean
has_fine_time (const PlugReading *reading)
{
  return reading->has_time && reading->resolution <= MAX_ORDERING_RESOLUTION;
}

/* Sets the stamp of @held, and its sort key by time. FALSE if the stamp shows @reading to be a
 * copy. */
static gboolean
place_by_time (
    PlugForeignDepacketizer *self, const PlugReading *reading, gsize size, PlugHeld *held)
{
  PlugStampFilter *filter = &self->stamps;

  if (!has_fine_time (reading)) {
    held->sort_key = plug_stamp_filter_add_unstamped (filter);
    held->stamp = stamp_coarsely (self, reading);
    return TRUE;
  }

  PlugStampedFrame frame = { reading->time, reading->arrival,
    plug_sequence_fingerprint ((const guint8 *) reading->values, size) };
  guint64 n_lost = filter->n_lost;
  gboolean was_distrusted = filter->is_distrusted;

  held->stamp = (PlugStamp){ PLUG_UNSTAMPED, reading->resolution, reading->arrival };
  if (!plug_stamp_filter_add (filter, frame, &held->sort_key, &held->stamp.sent))
    return FALSE;
  if (self->protocol->order == PLUG_ORDER_TIME)
    self->playout->stats->lost += filter->n_lost - n_lost;

  /* A few random stamps can pass for good ones out of order. The next ones show what they were. */
  if (filter->is_distrusted && !was_distrusted && !filter->was_ever_proven &&
      self->protocol->order != PLUG_ORDER_SEQUENCE)
    plug_playout_ignore_stamps (self->playout);
  return TRUE;
}

/* Sequence numbers give the order, and timestamps then give only the time. */
static gboolean
place_by_number (
    PlugForeignDepacketizer *self, const PlugReading *reading, gsize size, PlugHeld *held)
{
  guint64 n_lost = self->sequence.n_lost;
  gint64 sort_key;

  if (plug_sequence_add_number (&self->sequence, reading->sequence, 32, self->fingerprint,
          reading->arrival, &sort_key) == PLUG_SEQUENCE_DUPLICATE)
    return FALSE;
  self->playout->stats->lost += self->sequence.n_lost - n_lost;
  place_by_time (self, reading, size, held);
  held->sort_key = sort_key;
  return TRUE;
}

static gboolean
would_show_loss (const PlugForeignDepacketizer *self, const PlugReading *reading)
{
  return self->protocol->order == PLUG_ORDER_SEQUENCE ||
      (self->protocol->order == PLUG_ORDER_TIME && has_fine_time (reading) &&
          !self->stamps.is_distrusted);
}

static void
add_reading (const PlugReading *reading, gpointer user_data)
{
  PlugForeignDepacketizer *self = user_data;
  gsize size = reading->values != NULL ? reading->header->n_values * sizeof (float) : 0;
  PlugHeld held = { .type = reading->values != NULL ? PLUG_MESSAGE_FRAME : PLUG_MESSAGE_GAP };
  gboolean is_new = self->protocol->order == PLUG_ORDER_SEQUENCE
      ? place_by_number (self, reading, size, &held)
      : place_by_time (self, reading, size, &held);

  if (!is_new) {
    self->playout->stats->duplicate++;
    return;
  }
  self->playout->stats->unchecked += reading->values != NULL && !would_show_loss (self, reading);
  if (reading->header != self->reader_header) {
    g_autoptr (PlugSetup) setup = plug_setup_new (PLUG_ENCODING_RAW, reading->header);

    g_clear_pointer (&self->reader_header, plug_header_unref);
    g_clear_pointer (&self->setup, plug_setup_unref);
    self->reader_header = plug_header_ref (reading->header);
    self->setup = plug_setup_rename (setup, setup->name, self->player_id, NULL);
  }

  g_autoptr (GBytes) body = g_bytes_new (reading->values, size);

  held.last_sort_key = held.sort_key;
  held.follows_loss = reading->follows_loss;
  held.body = body;
  held.setup = self->setup;
  self->playout->sort_key_step = self->stamps.interval;
  plug_playout_add (self->playout, &held);
}

gboolean
plug_foreign_depacketizer_add (PlugForeignDepacketizer *self, const guint8 *data, gsize size,
    guint32 fingerprint, guint64 arrival)
{
  if (self->protocol->order != PLUG_ORDER_SEQUENCE && fingerprint == self->fingerprint &&
      arrival < self->arrival + COPY_TIME) {
    self->playout->stats->duplicate++;
    return TRUE;
  }
  plug_foreign_depacketizer_advance (self, arrival);
  self->fingerprint = fingerprint;
  self->arrival = arrival;
  return self->protocol->read (self->reader, data, size, arrival);
}

PlugForeignDepacketizer *
plug_foreign_depacketizer_new (const PlugProtocol *protocol, const PlugProtocolOptions *options,
    guint player_id, PlugPlayout *playout)
{
  PlugForeignDepacketizer *self = g_new0 (PlugForeignDepacketizer, 1);

  self->player_id = player_id;
  self->playout = playout;
  self->last_stamp.sent = PLUG_UNSTAMPED;
  self->protocol = protocol;
  self->reader = protocol->reader_new (options, add_reading, self);
  if (protocol->order == PLUG_ORDER_SEQUENCE)
    playout->numbers = &self->sequence;
  else if (protocol->order == PLUG_ORDER_TIME)
    playout->stamps = &self->stamps;
  return self;
}

void
plug_foreign_depacketizer_free (PlugForeignDepacketizer *self)
{
  self->protocol->reader_free (self->reader);
  g_clear_pointer (&self->reader_header, plug_header_unref);
  g_clear_pointer (&self->setup, plug_setup_unref);
  g_clear_pointer (&self->without_origin, plug_setup_unref);
  g_clear_pointer (&self->with_origin, plug_setup_unref);
  g_free (self);
}

void
plug_foreign_depacketizer_restart (PlugForeignDepacketizer *self)
{
  plug_sequence_restart (&self->sequence);
  plug_stamp_filter_restart (&self->stamps);
  if (self->protocol->restart != NULL)
    self->protocol->restart (self->reader);
}

static void
add_origin (PlugForeignDepacketizer *self, PlugSetup *setup)
{
  g_autoptr (PlugHeader) header = plug_header_copy (setup->header);

  self->protocol->set_origin (header, self->origin);
  plug_header_seal (header, NULL);
  g_clear_pointer (&self->without_origin, plug_setup_unref);
  g_clear_pointer (&self->with_origin, plug_setup_unref);
  self->without_origin = plug_setup_ref (setup);
  self->with_origin = plug_setup_new (setup->encoding, header);
}

void
plug_foreign_depacketizer_note_origin (
    PlugForeignDepacketizer *self, PlugPacket *packet, gint64 sent)
{
  if (self->protocol->set_origin == NULL)
    return;
  if (self->without_origin == NULL && sent != PLUG_UNSTAMPED)
    self->origin = (gint64) ((guint64) sent - packet->time);
  if (packet->setup != self->without_origin)
    add_origin (self, packet->setup);
  plug_setup_unref (packet->setup);
  packet->setup = plug_setup_ref (self->with_origin);
}

guint64
plug_foreign_depacketizer_get_deadline (const PlugForeignDepacketizer *self)
{
  if (self->protocol->get_deadline == NULL)
    return PLUG_NO_TIME;
  return self->protocol->get_deadline (self->reader);
}

void
plug_foreign_depacketizer_advance (PlugForeignDepacketizer *self, guint64 now)
{
  guint64 deadline = plug_foreign_depacketizer_get_deadline (self);

  if (deadline != PLUG_NO_TIME && deadline <= now)
    self->protocol->time_out (self->reader);
}

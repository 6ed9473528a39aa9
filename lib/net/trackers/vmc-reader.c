/* Finds the frames in a stream of VMC messages. The protocol marks none, so a frame ends
 *
 *   - with a datagram that holds T, or that holds OK if the sender sends no T;
 *   - ahead of a message that would set a channel a second time, or that follows an OK;
 *   - after a silence.
 *
 * A sender may leave out any bone, so a missing one proves no loss. A missing T can: an update is
 * torn if it lacks the datagram that has always brought T and the rest of the skeleton.
 */
#include "base/containers.h"
#include "base/units.h"
#include "net/trackers/osc.h"
#include "net/trackers/vmc-channels.h"

/* A T that falls by more than this is from a sender that has started again. */
#define MIN_RESTART (500 * PLUG_MILLISECOND)

/* Torn updates are believed only while a sender has this much credit. Each split update that
 * follows a whole one earns 1, and each torn one costs TEAR_COST. */
#define MIN_CREDIT 8
#define MAX_CREDIT 32
#define TEAR_COST 2

/* More updates than this in a row without T are a change in what the sender sends. */
#define MAX_TORN 4

/* How a sender ended its last frame. */
typedef enum {
  ENDING_UNKNOWN,
  ENDING_NONE,
  ENDING_OK,
  ENDING_TIME,
} Ending;

/* The silence that ends a frame. It is long if the sender usually ends its frames with a marker. */
static const guint64 silences[] = {
  [ENDING_UNKNOWN] = 40 * PLUG_MILLISECOND,
  [ENDING_NONE] = 8 * PLUG_MILLISECOND,
  [ENDING_OK] = 250 * PLUG_MILLISECOND,
  [ENDING_TIME] = 250 * PLUG_MILLISECOND,
};

typedef struct {
  PlugReading reading; /* its arrival and its time */
  gboolean has_changes, has_bones, has_hips;
  gboolean has_apply, has_ok;
  gboolean awaits_time; /* an earlier datagram held its OK */
  guint64 first_bone_datagram, time_datagram;
} OpenFrame;

typedef struct {
  PlugTally *unstored;
  PlugReadingFunc emit;
  gpointer user_data;
  PlugVmcChannels channels;

  guint64 n_datagrams;
  guint64 arrival; /* of the latest */
  gboolean is_over_limit;

  guint64 frame_number; /* of @open */
  OpenFrame open;
  Ending ending;
  gboolean sends_apply;
  gint64 last_time;        /* or G_MININT64 */
  guint64 first_of_socket; /* the number of the first frame from the sender's present socket */
  gboolean has_restarted;

  const PlugVmcChannel *timed_bone; /* one that came in the datagram of the last T, or NULL */
  gint64 time_step;                 /* of T, between the last two frames in a row that had one */
  guint credit;

  /* Frames that may be just part of an update: a first one without hips, or ones that look torn.
   * The next frame will tell. */
  PlugReading held[MAX_TORN];
  guint n_held;
} Reader;

gpointer
plug_vmc_reader_new (const PlugProtocolOptions *options, PlugReadingFunc emit, gpointer user_data)
{
  Reader *reader = g_new (Reader, 1);

  *reader = (Reader){ .unstored = options->unstored,
    .emit = emit,
    .user_data = user_data,
    .frame_number = 1,
    .last_time = G_MININT64,
    .first_of_socket = 1 };
  plug_vmc_channels_init (&reader->channels);
  return reader;
}

static void
hold (Reader *reader, const PlugReading *reading)
{
  PlugReading *held = &reader->held[reader->n_held++];

  *held = *reading;
  held->values = g_memdup2 (reading->values, reading->header->n_values * sizeof (float));
  plug_header_ref (held->header);
}

/* Emits the held frames, unless there is a @fault to count them under. */
static void
end_hold (Reader *reader, const char *fault)
{
  for (PlugReading *held = reader->held; held < reader->held + reader->n_held; held++) {
    if (fault == NULL)
      reader->emit (held, reader->user_data);
    else
      plug_tally_add (reader->unstored, "a VMC update", fault);
    plug_header_unref (held->header);
    g_free ((gpointer) held->values);
  }
  reader->n_held = 0;
}

void
plug_vmc_reader_free (gpointer data)
{
  Reader *reader = data;

  reader->unstored = NULL;
  end_hold (reader, "");
  plug_vmc_channels_clear (&reader->channels);
  g_free (reader);
}

/* After a restart, shapes and bones that the sender no longer sends go back to rest. */
static void
reset_unsent (Reader *reader, PlugVmcKind kind)
{
  static const float identity[PLUG_VMC_POSE_SIZE] = { [6] = 1 };

  PLUG_FOR_POINTERS (PlugVmcChannel, channel, reader->channels.all) {
    if (channel->kind == kind && channel->frame != reader->frame_number)
      memcpy (channel->values, identity, sizeof identity);
  }
}

/* A bone that came with the open frame's T, if others came in an earlier datagram. */
static const PlugVmcChannel *
find_timed_bone (const Reader *reader)
{
  if (reader->open.first_bone_datagram == reader->open.time_datagram)
    return NULL;
  PLUG_FOR_POINTERS (const PlugVmcChannel, channel, reader->channels.all) {
    if (channel->kind == PLUG_VMC_BONE && channel->datagram == reader->open.time_datagram)
      return channel;
  }
  return NULL;
}

static gboolean
looks_torn (const Reader *reader)
{
  return !reader->open.reading.has_time && reader->open.has_bones && reader->timed_bone != NULL &&
      reader->timed_bone->frame != reader->frame_number && reader->credit >= MIN_CREDIT &&
      reader->n_held < MAX_TORN && !reader->has_restarted;
}

/* The held frames were torn if the missing datagram is back, and T has gone on without it. */
static gboolean
confirms_tear (const Reader *reader)
{
  const OpenFrame *open = &reader->open;

  return reader->n_held > 0 && reader->timed_bone != NULL && open->reading.has_time &&
      reader->timed_bone->datagram == open->time_datagram && !reader->has_restarted &&
      (double) open->reading.time - (double) reader->last_time > 1.5 * (double) reader->time_step;
}

/* Follows how the sender splits its updates, from a frame that does not look torn. */
static void
learn_split (Reader *reader, gboolean follows_tear)
{
  const OpenFrame *open = &reader->open;
  const PlugVmcChannel *bone = open->reading.has_time ? find_timed_bone (reader) : NULL;

  if (!open->reading.has_time || reader->has_restarted) {
    reader->timed_bone = NULL;
  } else if (bone != NULL) {
    reader->timed_bone = bone;
  }
  if (follows_tear) {
    reader->credit -= TEAR_COST;
  } else if (reader->n_held > 0 || reader->timed_bone == NULL) {
    reader->credit = 0;
  } else if (bone != NULL && reader->ending == ENDING_TIME) {
    reader->credit = MIN (reader->credit + 1, MAX_CREDIT);
    reader->time_step = (gint64) ((guint64) open->reading.time - (guint64) reader->last_time);
  }
}

static void
close_frame (Reader *reader)
{
  const OpenFrame *open = &reader->open;
  PlugReading reading = open->reading;
  gboolean is_torn = looks_torn (reader);
  gboolean has_fallen =
      reading.has_time && (double) reading.time < (double) reader->last_time - MIN_RESTART;

  reading.follows_loss = confirms_tear (reader);
  if (!is_torn)
    learn_split (reader, reading.follows_loss);

  /* Some senders give only the shapes that change, so a clock that merely steps back resets none.
   */
  if (reader->has_restarted || (has_fallen && reading.time < reader->last_time / 2))
    reset_unsent (reader, PLUG_VMC_BLEND);
  if ((reader->has_restarted || has_fallen) && open->has_hips)
    reset_unsent (reader, PLUG_VMC_BONE);
  if (reading.has_time)
    reader->last_time = reading.time;
  reader->has_restarted = FALSE;
  plug_vmc_channels_read (&reader->channels, &reading);

  if (reading.follows_loss)
    end_hold (reader, "whose end was lost");
  else if (!is_torn)
    end_hold (
        reader, reader->frame_number == 2 && open->has_hips ? "whose start was missed" : NULL);
  if (is_torn || (reader->frame_number == 1 && open->has_bones && !open->has_hips))
    hold (reader, &reading);
  else
    reader->emit (&reading, reader->user_data);

  if (!is_torn)
    reader->ending = reading.has_time ? ENDING_TIME : open->has_ok ? ENDING_OK : ENDING_NONE;
  reader->open = (OpenFrame){ 0 };
  reader->frame_number++;
}

static void
set_channel (Reader *reader, PlugVmcChannel *channel, const float *values)
{
  if (!reader->open.has_changes)
    reader->open.reading.arrival = reader->arrival;
  plug_vmc_channels_set (&reader->channels, channel, values, reader->frame_number);
  reader->open.has_changes = TRUE;
  if (channel->kind == PLUG_VMC_BONE && !reader->open.has_bones)
    reader->open.first_bone_datagram = reader->n_datagrams;
  reader->open.has_bones |= channel->kind == PLUG_VMC_BONE;
  reader->open.has_hips |= channel->bone == PLUG_BONE_HIPS;
}

static gboolean
starts_another_frame (const Reader *reader, const PlugVmcChannel *channel)
{
  const OpenFrame *open = &reader->open;

  if (open->awaits_time)
    return TRUE;
  if (channel->frame != reader->frame_number)
    return FALSE;
  /* A name that comes twice in one datagram, with no marker between, is two parts of the model with
   * the same name, and does not start a new frame. */
  return channel->datagram != reader->n_datagrams || open->has_apply || open->reading.has_time;
}

static void
read_channel (Reader *reader, PlugVmcKind kind, PlugOscMessage *message)
{
  const char *name = plug_osc_read_string (message);
  float values[PLUG_VMC_MAX_FLOATS];

  if (name == NULL || !plug_osc_read_floats (message, values, plug_vmc_count_floats (kind))) {
    plug_tally_add (reader->unstored, message->address, "with the wrong arguments");
    return;
  }
  if (*message->types != '\0')
    plug_tally_add (reader->unstored, "extra arguments of", message->address);

  PlugVmcChannel *channel = plug_vmc_channels_get (&reader->channels, kind, name);

  if (channel == NULL) {
    plug_tally_add (reader->unstored, message->address, "with too many or too long names");
    reader->is_over_limit = TRUE;
    return;
  }
  if (starts_another_frame (reader, channel))
    close_frame (reader);
  channel->datagram = reader->n_datagrams;

  if (kind != PLUG_VMC_BLEND)
    plug_vmc_mirror_pose (values);
  if (kind == PLUG_VMC_BLEND && reader->sends_apply) {
    if (channel->is_staged && channel->staged_weight != values[0])
      plug_tally_add (reader->unstored, message->address, "replaced before Apply");
    channel->staged_weight = values[0];
    channel->is_staged = TRUE;
  } else {
    set_channel (reader, channel, values);
  }
}

static void
apply_weights (Reader *reader)
{
  PLUG_FOR_POINTERS (PlugVmcChannel, channel, reader->channels.all) {
    if (channel->is_staged)
      set_channel (reader, channel, &channel->staged_weight);
    channel->is_staged = FALSE;
  }
  reader->sends_apply = reader->open.has_apply = TRUE;
}

static void
read_time (Reader *reader, PlugOscMessage *message)
{
  PlugReading stamp = { 0 };

  if (!plug_vmc_read_time (message, &stamp)) {
    plug_tally_add (reader->unstored, message->address, "with the wrong arguments");
    return;
  }
  if (reader->open.reading.has_time && reader->open.has_changes)
    close_frame (reader);
  /* Not the frame's first arrival, which after a loss can be that of the update before. */
  stamp.arrival = reader->arrival;
  reader->open.reading = stamp;
  reader->open.time_datagram = reader->n_datagrams;
}

static void
read_message (PlugOscMessage *message, gpointer data)
{
  Reader *reader = data;

  for (PlugVmcKind kind = 0; kind < PLUG_VMC_N_KINDS; kind++) {
    if (g_str_equal (message->address, plug_vmc_addresses[kind])) {
      read_channel (reader, kind, message);
      return;
    }
  }
  if (g_str_equal (message->address, PLUG_VMC_APPLY))
    apply_weights (reader);
  else if (g_str_equal (message->address, PLUG_VMC_TIME))
    read_time (reader, message);
  else if (g_str_equal (message->address, PLUG_VMC_OK))
    reader->open.has_ok = TRUE;
  else
    plug_tally_add (reader->unstored, message->address, "");
}

gboolean
plug_vmc_read (gpointer data, const guint8 *datagram, gsize size, guint64 arrival)
{
  Reader *reader = data;
  OpenFrame *open = &reader->open;

  reader->n_datagrams++;
  reader->arrival = arrival;
  reader->is_over_limit = FALSE;
  plug_osc_walk (datagram, size, read_message, reader);

  if (!open->has_changes) {
    /* These markers came after their frame was closed. The next frame will wait for its own. */
    if (open->reading.has_time)
      reader->ending = ENDING_TIME;
    else if (open->has_ok && reader->ending == ENDING_NONE)
      reader->ending = ENDING_OK;
    *open = (OpenFrame){ 0 };
  } else if (open->reading.has_time || (open->has_ok && reader->ending == ENDING_OK)) {
    close_frame (reader);
  } else {
    open->awaits_time = open->has_ok;
  }
  return !reader->is_over_limit;
}

void
plug_vmc_restart (gpointer data)
{
  Reader *reader = data;

  /* Some programs open a new socket for every message or frame. */
  if (reader->frame_number > reader->first_of_socket + 2) {
    plug_vmc_time_out (reader);
    reader->has_restarted = TRUE;

    /* It may be another program, which never sends Apply. */
    reader->sends_apply = FALSE;
    PLUG_FOR_POINTERS (PlugVmcChannel, channel, reader->channels.all)
      channel->is_staged = FALSE;
  }
  reader->first_of_socket = reader->frame_number;
}

guint64
plug_vmc_get_deadline (gpointer data)
{
  Reader *reader = data;

  if (reader->open.has_changes)
    return reader->arrival + silences[reader->ending];
  return reader->n_held > 0 ? reader->arrival + silences[ENDING_UNKNOWN] : PLUG_NO_TIME;
}

void
plug_vmc_time_out (gpointer data)
{
  Reader *reader = data;

  if (reader->open.has_changes)
    close_frame (reader);
  end_hold (reader, NULL);
}

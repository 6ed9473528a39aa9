/* Finds the frames in a stream of VMC messages. The protocol marks none, so a frame ends
 *
 *   - with a datagram that holds T, or that holds OK if the sender sends no T;
 *   - ahead of a message that would set a channel a second time, or that follows an OK;
 *   - after a silence.
 */
#include "base/units.h"
#include "net/trackers/humanoid.h"
#include "net/trackers/osc.h"
#include "net/trackers/vmc-channels.h"

#include <math.h>

/* Beyond this many seconds, nanoseconds overflow. */
#define MAX_TIME 9e9F
/* A T that falls by more seconds than this is from a sender that has started again. */
#define MIN_RESTART 0.5F

/* How a sender ended its last frame. */
typedef enum {
  ENDING_UNKNOWN,
  ENDING_NONE,
  ENDING_OK,
  ENDING_TIME,
} Ending;

/* The silence that ends a frame. It is long where a marker should come to do so. */
static const guint64 silences[] = {
  [ENDING_UNKNOWN] = 40 * PLUG_MILLISECOND,
  [ENDING_NONE] = 8 * PLUG_MILLISECOND,
  [ENDING_OK] = 250 * PLUG_MILLISECOND,
  [ENDING_TIME] = 250 * PLUG_MILLISECOND,
};

typedef struct {
  guint64 arrival;
  gboolean has_changes, has_bones, has_hips;
  gboolean has_apply, has_ok, has_time;
  gboolean awaits_time; /* an earlier datagram held its OK */
  float time;
} OpenFrame;

typedef struct {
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
  float last_time;

  /* A first frame without hips may be just the tail of an update. The second will tell. */
  PlugReading held;
  float *held_values;
} Reader;

gpointer
plug_vmc_reader_new (const PlugProtocolOptions *options, PlugReadingFunc emit, gpointer user_data)
{
  Reader *reader = g_new (Reader, 1);

  *reader = (Reader){ .emit = emit, .user_data = user_data, .frame_number = 1, .last_time = NAN };
  plug_vmc_channels_init (&reader->channels);
  return reader;
}

static void
hold (Reader *reader, const PlugReading *reading)
{
  reader->held = *reading;
  reader->held.values = reader->held_values =
      g_memdup2 (reading->values, reading->header->n_values * sizeof (float));
  plug_header_ref (reading->header);
}

static void
end_hold (Reader *reader, gboolean is_whole)
{
  if (reader->held.header != NULL && is_whole)
    reader->emit (&reader->held, reader->user_data);
  g_clear_pointer (&reader->held.header, plug_header_unref);
  g_clear_pointer (&reader->held_values, g_free);
}

void
plug_vmc_reader_free (gpointer data)
{
  Reader *reader = data;

  end_hold (reader, FALSE);
  plug_vmc_channels_clear (&reader->channels);
  g_free (reader);
}

/* A bone that the sender's new model lacks must no longer move those below it. */
static void
reset_unsent_bones (Reader *reader)
{
  static const float identity[PLUG_VMC_POSE_SIZE] = { [6] = 1 };

  for (guint i = 0; i < reader->channels.all->len; i++) {
    PlugVmcChannel *channel = reader->channels.all->pdata[i];

    if (channel->kind == PLUG_VMC_BONE && channel->frame != reader->frame_number)
      memcpy (channel->values, identity, sizeof identity);
  }
}

static void
close_frame (Reader *reader)
{
  const OpenFrame *open = &reader->open;
  PlugReading reading = { .arrival = open->arrival };

  if (open->has_time && open->time < reader->last_time - MIN_RESTART && open->has_hips)
    reset_unsent_bones (reader);
  if (open->has_time) {
    plug_reading_set_seconds (&reading, open->time);
    reader->last_time = open->time;
  }
  plug_vmc_channels_read (&reader->channels, &reading);

  end_hold (reader, !open->has_hips);
  if (reader->frame_number == 1 && open->has_bones && !open->has_hips)
    hold (reader, &reading);
  else
    reader->emit (&reading, reader->user_data);

  reader->ending = open->has_time ? ENDING_TIME : open->has_ok ? ENDING_OK : ENDING_NONE;
  reader->open = (OpenFrame){ 0 };
  reader->frame_number++;
}

static void
set_channel (Reader *reader, PlugVmcChannel *channel, const float *values)
{
  if (!reader->open.has_changes)
    reader->open.arrival = reader->arrival;
  plug_vmc_channels_set (&reader->channels, channel, values, reader->frame_number);
  reader->open.has_changes = TRUE;
  reader->open.has_bones |= channel->kind == PLUG_VMC_BONE;
  reader->open.has_hips |= channel->bone == PLUG_HUMANOID_HIPS;
}

static gboolean
starts_another_frame (const Reader *reader, const PlugVmcChannel *channel)
{
  const OpenFrame *open = &reader->open;

  if (open->awaits_time)
    return TRUE;
  if (channel->frame != reader->frame_number)
    return FALSE;
  /* With no marker between, a name that comes twice in one datagram is a model's namesake. */
  return channel->datagram != reader->n_datagrams || open->has_apply || open->has_time;
}

static void
read_channel (Reader *reader, PlugVmcKind kind, PlugOscMessage *message)
{
  const char *name = plug_osc_take_string (message);
  float values[PLUG_VMC_MAX_FLOATS];

  if (name == NULL || !plug_osc_take_floats (message, values, plug_vmc_count_floats (kind)))
    return;

  PlugVmcChannel *channel = plug_vmc_channels_get (&reader->channels, kind, name);

  if (channel == NULL) {
    reader->is_over_limit = TRUE;
    return;
  }
  if (starts_another_frame (reader, channel))
    close_frame (reader);
  channel->datagram = reader->n_datagrams;

  if (kind != PLUG_VMC_BLEND)
    plug_vmc_mirror_pose (values);
  if (kind == PLUG_VMC_BLEND && reader->sends_apply) {
    channel->staged_weight = values[0];
    channel->is_staged = TRUE;
  } else {
    set_channel (reader, channel, values);
  }
}

static void
apply_weights (Reader *reader)
{
  for (guint i = 0; i < reader->channels.all->len; i++) {
    PlugVmcChannel *channel = reader->channels.all->pdata[i];

    if (channel->is_staged)
      set_channel (reader, channel, &channel->staged_weight);
    channel->is_staged = FALSE;
  }
  reader->sends_apply = reader->open.has_apply = TRUE;
}

static void
read_time (Reader *reader, PlugOscMessage *message)
{
  float time;

  if (!plug_osc_take_floats (message, &time, 1) || !(fabsf (time) < MAX_TIME))
    return;
  if (reader->open.has_time && reader->open.has_changes)
    close_frame (reader);
  reader->open.has_time = TRUE;
  reader->open.time = time;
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
    if (open->has_time)
      reader->ending = ENDING_TIME;
    else if (open->has_ok && reader->ending == ENDING_NONE)
      reader->ending = ENDING_OK;
    *open = (OpenFrame){ 0 };
  } else if (open->has_time || (open->has_ok && reader->ending == ENDING_OK)) {
    close_frame (reader);
  } else {
    open->awaits_time = open->has_ok;
  }
  return !reader->is_over_limit;
}

guint64
plug_vmc_get_deadline (gpointer data)
{
  Reader *reader = data;

  if (reader->open.has_changes)
    return reader->arrival + silences[reader->ending];
  return reader->held.header != NULL ? reader->arrival + silences[ENDING_UNKNOWN] : PLUG_NEVER;
}

void
plug_vmc_time_out (gpointer data)
{
  Reader *reader = data;

  if (reader->open.has_changes)
    close_frame (reader);
  end_hold (reader, TRUE);
}

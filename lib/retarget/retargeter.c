/* Decides which frames the transfer learns from, and holds frames back until it has. */
#include "retarget/retargeter.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/units.h"
#include "model/remap.h"
#include "retarget/transfer.h"

/* How much of a file is seen before its first frame comes out. */
#define LOOK_AHEAD (300 * PLUG_SECOND)
#define MAX_HELD_SIZE (64 << 20)
#define MAX_SAMPLES 1000

/* Live, a sample is taken this often, and a doubtful rig is judged again whenever they double. */
#define LIVE_INTERVAL (100 * PLUG_MILLISECOND)
#define MAX_LIVE_SAMPLES 128

typedef struct {
  PlugHeader *header;
  guint64 time;
  guint64 duration;
  guint64 pace;  /* @time, or a stand-in if that is PLUG_NO_TIME */
  float *values; /* NULL for a gap */
} Entry;

struct _PlugRetargeter {
  PlugRetargetOptions options;
  const PlugRetargetOutput *output;
  gpointer user_data;
  GHashTable *messages; /* those that have been given */

  PlugHeader *input;
  PlugHeader *announced;  /* the last header given out */
  PlugTransfer *transfer; /* NULL while frames are held */

  GArray *held; /* of Entry */
  gsize held_size;
  PlugClip *live_samples; /* of @input */
  guint64 next_time;      /* for a frame with no time */

  GError *refusal; /* why the last live frame was left out, or NULL */
  guint n_refused;
};

static void
clear_entry (gpointer data)
{
  Entry *entry = data;

  plug_header_unref (entry->header);
  g_free (entry->values);
}

PlugRetargeter *
plug_retargeter_new (
    const PlugRetargetOptions *options, const PlugRetargetOutput *output, gpointer user_data)
{
  PlugRetargeter *retargeter = g_new0 (PlugRetargeter, 1);

  retargeter->options = *options;
  if (options->character != NULL)
    plug_character_ref (options->character);
  if (options->bone_overrides != NULL)
    g_hash_table_ref (options->bone_overrides);
  retargeter->output = output;
  retargeter->user_data = user_data;
  retargeter->messages = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  retargeter->held = plug_array_new (sizeof (Entry), clear_entry);
  return retargeter;
}

void
plug_retargeter_free (PlugRetargeter *retargeter)
{
  g_clear_pointer (&retargeter->transfer, plug_transfer_free);
  g_clear_pointer (&retargeter->options.character, plug_character_unref);
  g_clear_pointer (&retargeter->options.bone_overrides, g_hash_table_unref);
  g_clear_pointer (&retargeter->input, plug_header_unref);
  g_clear_pointer (&retargeter->announced, plug_header_unref);
  g_clear_pointer (&retargeter->live_samples, plug_clip_free);
  g_clear_error (&retargeter->refusal);
  g_hash_table_unref (retargeter->messages);
  g_array_unref (retargeter->held);
  g_free (retargeter);
}

static void
report_once (gpointer user_data, const char *text, gboolean is_warning)
{
  PlugRetargeter *retargeter = user_data;

  if (g_hash_table_add (retargeter->messages, g_strdup (text)))
    retargeter->output->message (retargeter->user_data, text, is_warning);
}

static gboolean
give_out (PlugRetargeter *retargeter, const Entry *entry, GError **error)
{
  PlugTransfer *transfer = retargeter->transfer;

  if (entry->header != transfer->layout->input &&
      !plug_transfer_set_header (transfer, entry->header, error))
    return FALSE;

  PlugHeader *header = transfer->layout->output;

  if (header != retargeter->announced) {
    g_autoptr (PlugHeader) earlier = retargeter->announced;

    retargeter->announced = plug_header_ref (header);
    if (earlier == NULL || !plug_header_equal (earlier, header))
      retargeter->output->header (retargeter->user_data, header);
  }
  retargeter->output->frame (retargeter->user_data, entry->time, entry->duration,
      plug_transfer_convert (transfer, entry->pace, entry->values));
  return TRUE;
}

/* Frames from all over what is held, as frames of the latest header. */
static PlugClip *
sample_held (const PlugRetargeter *retargeter)
{
  PlugClip *samples = plug_clip_new (retargeter->input->n_values);
  g_autofree float *values = g_new (float, retargeter->input->n_values + 1);
  g_autoptr (PlugRemap) remap = NULL;
  guint n_frames = 0;

  PLUG_FOR_ELEMENTS (const Entry, entry, retargeter->held) {
    if (entry->values == NULL || n_frames++ % (retargeter->held->len / MAX_SAMPLES + 1) != 0)
      continue;
    if (remap == NULL || remap->from != entry->header) {
      g_clear_pointer (&remap, plug_remap_free);
      remap = plug_remap_new (entry->header, retargeter->input);
    }
    plug_remap_apply (remap, entry->values, values);
    plug_clip_add_frame (samples, entry->pace, 0, values);
  }
  return samples;
}

static void
drop_held (PlugRetargeter *retargeter)
{
  g_array_set_size (retargeter->held, 0);
  retargeter->held_size = 0;
}

/* Learns from the frames that are held, and gives them out. */
static gboolean
release_held (PlugRetargeter *retargeter, GError **error)
{
  if (retargeter->held->len == 0)
    return TRUE;

  g_autoptr (PlugClip) samples = sample_held (retargeter);
  gboolean is_ok = TRUE;

  retargeter->transfer = plug_transfer_new (
      &retargeter->options, retargeter->input, samples, report_once, retargeter, error);
  for (guint i = 0; i < retargeter->held->len && is_ok; i++)
    is_ok = retargeter->transfer != NULL &&
        give_out (retargeter, &g_array_index (retargeter->held, Entry, i), error);
  drop_held (retargeter);
  /* Gaps alone have taught it nothing. */
  if (samples->n_frames == 0)
    g_clear_pointer (&retargeter->transfer, plug_transfer_free);
  return is_ok;
}

gboolean
plug_retargeter_drain (PlugRetargeter *retargeter, GError **error)
{
  return plug_pass_error (error, &retargeter->refusal) && release_held (retargeter, error);
}

gboolean
plug_retargeter_go_live (PlugRetargeter *retargeter, GError **error)
{
  retargeter->options.is_live = TRUE;
  return release_held (retargeter, error);
}

/* A sender that is joined in the middle of a frame, or is just starting, has only some bones. */
static gboolean
release_patiently (PlugRetargeter *retargeter, const Entry *entry, GError **error)
{
  g_clear_error (&retargeter->refusal);
  if (!release_held (retargeter, &retargeter->refusal)) {
    retargeter->n_refused += entry->values != NULL;
    if (retargeter->n_refused > retargeter->options.patience)
      return plug_pass_error (error, &retargeter->refusal);
    if (retargeter->announced != NULL)
      retargeter->output->frame (retargeter->user_data, entry->time, entry->duration, NULL);
  } else if (retargeter->n_refused > 0) {
    g_autofree char *text = g_strdup_printf (
        "frames that had no humanoid yet are left out (%u)", retargeter->n_refused);

    retargeter->n_refused = 0;
    report_once (retargeter, text, TRUE);
  }
  return TRUE;
}

gboolean
plug_retargeter_set_header (PlugRetargeter *retargeter, PlugHeader *header, GError **error)
{
  if (retargeter->input != NULL && !plug_header_has_same_nodes (retargeter->input, header)) {
    if (!release_held (retargeter, error))
      return FALSE;
    g_clear_pointer (&retargeter->transfer, plug_transfer_free);
  }
  plug_header_ref (header);
  g_clear_pointer (&retargeter->input, plug_header_unref);
  retargeter->input = header;
  g_clear_pointer (&retargeter->live_samples, plug_clip_free);
  retargeter->live_samples = plug_clip_new (header->n_values);
  return TRUE;
}

static gboolean
learn_live (PlugRetargeter *retargeter, guint64 time, const float *values, GError **error)
{
  PlugClip *samples = retargeter->live_samples;
  guint n_samples = samples->n_frames;

  if (n_samples == MAX_LIVE_SAMPLES || !plug_transfer_is_unsure (retargeter->transfer) ||
      retargeter->transfer->layout->input != retargeter->input ||
      (n_samples > 0 && time < samples->end))
    return TRUE;
  plug_clip_add_frame (samples, time, LIVE_INTERVAL, values);
  return n_samples == 0 || (n_samples & (n_samples + 1)) != 0 ||
      plug_transfer_reconsider (retargeter->transfer, samples, error);
}

static void
hold (PlugRetargeter *retargeter, Entry entry)
{
  gsize size = entry.header->n_values * sizeof (float);

  plug_header_ref (entry.header);
  if (entry.values != NULL)
    entry.values = size > 0 ? g_memdup2 (entry.values, size) : g_new0 (float, 1);
  g_array_append_val (retargeter->held, entry);
  retargeter->held_size += sizeof entry + size;
}

gboolean
plug_retargeter_push (
    PlugRetargeter *retargeter, guint64 time, guint64 duration, const float *values, GError **error)
{
  guint64 pace = time != PLUG_NO_TIME ? time : retargeter->next_time;
  Entry entry = { retargeter->input, time, duration, pace, (float *) values };

  retargeter->next_time =
      pace + (duration != PLUG_NO_TIME ? duration : plug_header_frame_duration (entry.header));
  if (retargeter->transfer != NULL)
    return (!retargeter->options.is_live || values == NULL ||
               learn_live (retargeter, pace, values, error)) &&
        give_out (retargeter, &entry, error);

  hold (retargeter, entry);
  if (retargeter->options.is_live)
    return release_patiently (retargeter, &entry, error);
  if (retargeter->held_size < MAX_HELD_SIZE &&
      pace < g_array_index (retargeter->held, Entry, 0).pace + LOOK_AHEAD)
    return TRUE;
  return release_held (retargeter, error);
}

gboolean
plug_retargeter_is_holding (const PlugRetargeter *retargeter)
{
  return retargeter->held->len > 0;
}

void
plug_retargeter_reset (PlugRetargeter *retargeter)
{
  drop_held (retargeter);
  g_clear_error (&retargeter->refusal);
  if (retargeter->transfer != NULL)
    plug_transfer_convert (retargeter->transfer, PLUG_NO_TIME, NULL);
}

#include "formats/writer.h"

#include "base/error.h"
#include "formats/rate.h"
#include "formats/text.h"

/* If a stream states no rate, it is estimated from this much of the stream. */
#define ESTIMATE_ENTRIES 256
#define ESTIMATE_VALUES (4 << 20)
#define FALLBACK_RATE 30

gpointer
plug_writer_new (const PlugWriterClass *klass)
{
  PlugWriter *writer = g_malloc0 (klass->size);

  writer->klass = klass;
  writer->out = g_string_new (NULL);
  writer->ignored_options = g_hash_table_new (g_str_hash, g_str_equal);
  return writer;
}

void
plug_writer_free (PlugWriter *writer)
{
  if (writer->klass->clear != NULL)
    writer->klass->clear (writer);
  g_clear_pointer (&writer->header, plug_header_unref);
  g_clear_pointer (&writer->remap, plug_remap_free);
  g_clear_pointer (&writer->unrated, plug_clip_free);
  g_clear_pointer (&writer->resampler, plug_resampler_free);
  g_string_free (writer->out, TRUE);
  g_hash_table_unref (writer->ignored_options);
  g_free (writer->remapped);
  g_free (writer);
}

void
plug_writer_start (PlugWriter *writer, PlugWarningFunc warn, gpointer user_data)
{
  writer->warn = warn;
  writer->user_data = user_data;
}

void
plug_writer_ignore_option (PlugWriter *writer, const char *name, const char *reason)
{
  g_hash_table_insert (writer->ignored_options, (gpointer) name, (gpointer) reason);
}

void
plug_writer_warn (PlugWriter *writer, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  writer->warn (writer->user_data, message);
}

static gboolean
check_fits (PlugHeader *file, PlugHeader *later, GError **error)
{
  g_autoptr (PlugHeader) both = plug_header_union (file, later, error);

  if (both == NULL)
    return FALSE;
  if (both->n_nodes == file->n_nodes && both->n_properties == file->n_properties)
    return TRUE;

  g_autofree char *name = both->n_nodes > file->n_nodes
      ? g_strdup (both->nodes[file->n_nodes].label)
      : plug_header_dup_property_name (both, (int) file->n_properties);

  return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
      "the stream gains %s part-way, when the file has been begun without it; record the stream "
      "to a .plm file and convert that",
      plug_excerpt (name, -1).text);
}

gboolean
plug_writer_set_header (PlugWriter *writer, PlugHeader *header, GError **error)
{
  if (writer->header == NULL) {
    writer->header = plug_header_ref (header);
    writer->remapped = g_new (float, header->n_values + 1);
    if (!writer->klass->begin (writer, error))
      return FALSE;
  } else if (!check_fits (writer->header, header, error)) {
    return FALSE;
  }

  g_clear_pointer (&writer->remap, plug_remap_free);
  if (!plug_header_equal (header, writer->header))
    writer->remap = plug_remap_new (header, writer->header);
  if (writer->klass->follow_header != NULL)
    writer->klass->follow_header (writer, header);
  return TRUE;
}

static void
start_resampler (PlugWriter *writer, guint rate_n, guint rate_d)
{
  writer->rate_n = rate_n;
  writer->rate_d = rate_d;
  writer->resampler = plug_resampler_new (rate_n, rate_d, 0, PLUG_GAPS_HOLD);
}

void
plug_writer_fix_rate (PlugWriter *writer, guint rate_n, guint rate_d)
{
  if (rate_n > 0)
    start_resampler (writer, rate_n, rate_d);
  else if (writer->header->rate_n > 0)
    start_resampler (writer, writer->header->rate_n, writer->header->rate_d);
  else
    writer->unrated = plug_clip_new (writer->header->n_values);
}

static gboolean
write_resampled (PlugWriter *writer, GError **error)
{
  PlugResampled frame;

  while (plug_resampler_next (writer->resampler, &frame)) {
    if (!writer->klass->write_frame (writer, frame.time, frame.duration, frame.values, error))
      return FALSE;
    if (writer->drain != NULL && !writer->drain (writer->user_data))
      break;
  }
  return TRUE;
}

static gboolean
resample (PlugWriter *writer, guint64 time, guint64 duration, const float *values, GError **error)
{
  if (duration == 0)
    duration = plug_tick_time (writer->rate_n, writer->rate_d, 1);

  /* Check the limit on filled frames up to the end of this span, before writing any of them. */
  guint64 end = MAX (time + duration, writer->filled_to);

  if (!plug_fill_add (
          &writer->fill, writer->filled_to, time, writer->rate_n, writer->rate_d, error) ||
      !plug_fill_add (
          &writer->fill, MAX (time, writer->filled_to), end, writer->rate_n, writer->rate_d, error))
    return FALSE;
  writer->filled_to = end;

  if (values != NULL)
    plug_resampler_add_frame (writer->resampler, writer->header, time, duration, values);
  else
    plug_resampler_add_gap (writer->resampler, time, duration);
  return write_resampled (writer, error);
}

static gboolean
settle_rate (PlugWriter *writer, GError **error)
{
  g_autoptr (PlugClip) clip = g_steal_pointer (&writer->unrated);
  PlugRate rate = plug_rate_estimate (clip->times, clip->n_frames);

  start_resampler (writer, rate.n > 0 ? rate.n : FALLBACK_RATE, rate.d);
  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (clip, &entry);) {
    if (!resample (writer, entry.time, entry.duration, entry.values, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
hold_unrated (
    PlugWriter *writer, guint64 time, guint64 duration, const float *values, GError **error)
{
  PlugClip *clip = writer->unrated;

  plug_clip_add (clip, time, duration, values);
  if (clip->n_frames + clip->n_gaps < ESTIMATE_ENTRIES &&
      (gsize) clip->n_frames * clip->n_values < ESTIMATE_VALUES)
    return TRUE;
  return settle_rate (writer, error);
}

gboolean
plug_writer_add_frame (
    PlugWriter *writer, guint64 time, guint64 duration, const float *values, GError **error)
{
  writer->last_time = time = MAX (time, writer->last_time);
  if (values != NULL && writer->remap != NULL) {
    plug_remap_apply (writer->remap, values, writer->remapped);
    values = writer->remapped;
  }

  if (writer->unrated != NULL)
    return hold_unrated (writer, time, duration, values, error);
  if (writer->resampler != NULL)
    return resample (writer, time, duration, values, error);
  return writer->klass->write_frame (writer, time, duration, values, error);
}

static void
report_resampling (PlugWriter *writer)
{
  PlugResampleCounts counts = plug_resampler_get_counts (writer->resampler);
  g_autoptr (GString) rate = g_string_new (NULL);

  plug_append_fixed (rate, (gint64) writer->rate_n * 1000 / writer->rate_d, 3);
  if (counts.n_untouched != counts.n_in || counts.n_untouched + counts.n_filled != counts.n_out)
    plug_writer_warn (writer,
        "this format has a fixed rate, so %" G_GUINT64_FORMAT " frames were resampled to "
        "%" G_GUINT64_FORMAT " at %s a second",
        counts.n_in, counts.n_out, rate->str);
  if (counts.n_filled > 0)
    plug_writer_warn (writer,
        "this format has no gaps, so values were held through %" G_GUINT64_FORMAT
        " frames in which nothing was measured",
        counts.n_filled);
}

gboolean
plug_writer_finish (PlugWriter *writer, GError **error)
{
  if (writer->unrated != NULL && !settle_rate (writer, error))
    return FALSE;
  if (writer->resampler != NULL) {
    plug_resampler_finish (writer->resampler);
    if (!write_resampled (writer, error))
      return FALSE;
    report_resampling (writer);
  }
  return writer->klass->finish == NULL || writer->klass->finish (writer, error);
}

GBytes *
plug_writer_dup_preamble (PlugWriter *writer, gboolean padded)
{
  if (writer->klass->write_preamble == NULL)
    return NULL;

  GString *preamble = g_string_new (NULL);

  writer->klass->write_preamble (writer, padded, preamble);
  return g_string_free_to_bytes (preamble);
}

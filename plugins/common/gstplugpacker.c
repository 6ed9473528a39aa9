#include "gstplugpacker.h"

#include "base/error.h"
#include "exact/packer.h"
#include "formats/open.h"
#include "formats/original.h"
#include "gstplugpacket.h"

#include <glib/gstdio.h>

struct _GstPlugPacker {
  GstPad *srcpad;
  const PlugPlmInput *file;
  PlugPlmInput input; /* reads @file */
  PlugPacker *packer;

  /* Samples leave one late, so the last leaves only if the file has not changed meanwhile. */
  GBytes *held;
};

gboolean
gst_plug_is_exact (gpointer element)
{
  gboolean exact = FALSE;

  g_object_get (element, "exact", &exact, NULL);
  return exact;
}

static gboolean
is_flushing (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  gboolean result = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);

  return result;
}

static void
fail_as_cut (guint64 n_bytes, guint64 size, GError **error)
{
  plug_set_error (error, PLUG_ERROR_INVALID,
      "the input ended after %" G_GUINT64_FORMAT " of its %" G_GUINT64_FORMAT " bytes", n_bytes,
      size);
}

static gssize
read_file (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  const GstPlugPacker *self = source;

  if (is_flushing (self->srcpad)) {
    g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_INTR, "reading was stopped");
    return -1;
  }

  gssize n_read = self->file->read (self->file->source, offset, out, size, error);

  /* A source that is sent EOS ends wherever it is. */
  if (n_read == 0 && offset < self->file->size) {
    fail_as_cut (offset, self->file->size, error);
    return -1;
  }
  return n_read;
}

static gpointer
fail_as_other (const PlugFormat *found, GError **error)
{
  if (found->new_reader != NULL)
    return plug_fail_null (
        error, PLUG_ERROR_UNSUPPORTED, "this file is for plug%sdec", found->name);
  return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED, "this file is for %s",
      found->is_audio ? "plugwavsrc" : "plumedemux");
}

static void
warn_of_ignored (GstElement *element, const PlugSource *source, GHashTable *options)
{
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, options);
  for (gpointer name; g_hash_table_iter_next (&iter, &name, NULL);) {
    const char *reason = plug_source_why_ignored (source, name);

    if (reason != NULL)
      GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS,
          ("%s has no effect: %s", (const char *) name, reason), (NULL));
  }
}

/* The stored bytes will be read as @format. A file that is certainly of it is stored even if it
 * does not open, as in an archive. */
static PlugOriginal *
describe (GstPlugPacker *self, const PlugFormat *format, GHashTable *options,
    PlugExactLayout *layout, GError **error)
{
  GstElement *element = GST_PAD_PARENT (self->srcpad);
  const char *encoding = options != NULL ? g_hash_table_lookup (options, "encoding") : NULL;
  g_autoptr (GError) failure = NULL;
  const PlugFormat *found;
  PlugProbeResult certainty;

  if (!plug_format_detect (&self->input, NULL, encoding, &found, &certainty, error))
    return NULL;
  if (certainty == PLUG_PROBE_CERTAIN && found != format)
    return fail_as_other (found, error);

  g_autoptr (PlugSource) source = plug_source_open (format, &self->input, "", options, &failure);

  if (source == NULL && (certainty < PLUG_PROBE_CERTAIN || failure->domain != PLUG_ERROR)) {
    plug_pass_error (error, &failure);
    return NULL;
  }
  if (source == NULL)
    GST_ELEMENT_WARNING (
        element, STREAM, DECODE, ("the stored file will not play: %s", failure->message), (NULL));
  else if (options != NULL)
    warn_of_ignored (element, source, options);
  return plug_original_describe (format, &self->input, self->input.path, options, source, layout);
}

static void
warn_of_side_files (GstPlugPacker *self, const PlugFormat *format, const char *path)
{
  g_auto (GStrv) paths = plug_format_list_side_files (format, path);

  for (guint i = 0; paths[i] != NULL; i++) {
    g_autofree char *name = g_filename_display_name (paths[i]);

    GST_ELEMENT_WARNING (GST_PAD_PARENT (self->srcpad), STREAM, ENCODE,
        ("the file needs %s, which is not stored with it", name), (NULL));
  }
}

GstPlugPacker *
gst_plug_packer_new (GstPad *srcpad, const PlugFormat *format, const PlugPlmInput *input,
    const char *path, GHashTable *options, GError **error)
{
  g_autoptr (GstPlugPacker) self = g_new0 (GstPlugPacker, 1);
  PlugExactLayout layout;

  self->srcpad = srcpad;
  self->file = input;
  self->input = (PlugPlmInput){ read_file, self, .size = input->size, .path = path };

  g_autoptr (PlugOriginal) original = describe (self, format, options, &layout, error);

  if (original == NULL)
    return NULL;
  self->packer = plug_packer_new (&self->input, original, &layout, error);
  if (self->packer == NULL || (self->held = plug_packer_next (self->packer, error)) == NULL)
    return NULL;
  if (path != NULL)
    warn_of_side_files (self, format, path);
  return g_steal_pointer (&self);
}

void
gst_plug_packer_free (GstPlugPacker *self)
{
  g_clear_pointer (&self->packer, plug_packer_free);
  g_bytes_unref (self->held);
  g_free (self);
}

GstBuffer *
gst_plug_packer_next (GstPlugPacker *self, GError **error)
{
  g_autoptr (GBytes) sample = g_steal_pointer (&self->held);
  GError *failure = NULL;

  if (sample == NULL)
    return NULL;
  self->held = plug_packer_next (self->packer, &failure);
  return plug_pass_error (error, &failure) ? gst_plug_buffer_from_bytes (sample) : NULL;
}

/* The URI is that of the first source, whose bytes elements on the way may have changed. */
static char *
query_own_path (GstPad *sinkpad, guint64 size)
{
  g_autofree char *path = gst_plug_peer_query_path (sinkpad);
  GStatBuf status;

  return path != NULL && g_stat (path, &status) == 0 && S_ISREG (status.st_mode) &&
          (guint64) status.st_size == size
      ? g_steal_pointer (&path)
      : NULL;
}

GstFlowReturn
gst_plug_push_exact_samples (GstPad *sinkpad, GstPad *srcpad, const PlugFormat *format,
    const PlugPlmInput *input, GHashTable *options, GError **error)
{
  gint64 size;

  if (gst_pad_peer_query_duration (sinkpad, GST_FORMAT_BYTES, &size) &&
      size > (gint64) input->size) {
    fail_as_cut (input->size, (guint64) size, error);
    return GST_FLOW_ERROR;
  }

  g_autofree char *path = query_own_path (sinkpad, input->size);
  GError *failure = NULL;
  g_autoptr (GstPlugPacker) packer =
      gst_plug_packer_new (srcpad, format, input, path, options, &failure);
  GstFlowReturn flow = GST_FLOW_OK;

  while (failure == NULL && flow == GST_FLOW_OK) {
    GstBuffer *buffer = gst_plug_packer_next (packer, &failure);

    flow = buffer != NULL ? gst_pad_push (srcpad, buffer) : GST_FLOW_EOS;
  }
  return plug_pass_error (error, &failure) ? flow : GST_FLOW_ERROR;
}

void
gst_plug_start_exact_stream (GstPad *srcpad, const char *media_type)
{
  g_autofree char *id = g_strdup_printf ("exact-%08x", g_random_int ());
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (media_type);
  GstEvent *start = gst_event_new_stream_start (id);
  GstSegment segment;

  gst_event_set_group_id (start, gst_util_group_id_next ());
  gst_segment_init (
      &segment, g_str_equal (media_type, GST_PLUME_EXACT) ? GST_FORMAT_TIME : GST_FORMAT_BYTES);
  gst_pad_push_event (srcpad, start);
  gst_pad_push_event (srcpad, gst_event_new_caps (caps));
  gst_pad_push_event (srcpad, gst_event_new_segment (&segment));
}

void
gst_plug_end_exact_stream (GstPad *sinkpad, GstPad *srcpad, GstFlowReturn flow, const GError *error)
{
  if (flow == GST_FLOW_FLUSHING || (srcpad != NULL && is_flushing (srcpad)))
    return;
  if (error != NULL)
    gst_plug_post_input_error (sinkpad, error);
  else if (flow == GST_FLOW_EOS)
    gst_pad_push_event (srcpad, gst_event_new_eos ());
  else if (flow != GST_FLOW_ERROR)
    GST_ELEMENT_FLOW_ERROR (GST_PAD_PARENT (sinkpad), flow);
}

gboolean
gst_plug_exact_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK)
    return gst_pad_event_default (pad, parent, event);
  gst_event_unref (event);
  return FALSE;
}

/* Upstream would answer for other bytes than these. */
gboolean
gst_plug_exact_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstFormat format;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
      gst_query_set_seeking (query, format, FALSE, 0, -1);
      return TRUE;
    case GST_QUERY_DURATION:
    case GST_QUERY_POSITION:
    case GST_QUERY_SEGMENT:
    case GST_QUERY_CONVERT:
      return FALSE;
    default:
      return gst_pad_query_default (pad, parent, query);
  }
}

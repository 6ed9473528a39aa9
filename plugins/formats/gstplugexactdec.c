#include "gstplugexactdec.h"

#include "base/error.h"
#include "gstplugformatelement.h"
#include "gstplugpacker.h"
#include "gstplugstream.h"
#include "gstplumebytesource.h"

struct _GstPlugExactDec {
  GstPad *sinkpad;
  GstPad *srcpad;

  /* Under the stream lock. */
  GstPlumeByteSource *bytes; /* for pull mode */
  PlugPlmInput spool;        /* in push mode. It has a source once there are bytes. */
  GstFlowReturn flow;
};

GstPlugExactDec *
gst_plug_exact_dec_new (GstPad *sinkpad, GstPad *srcpad)
{
  GstPlugExactDec *self = g_new0 (GstPlugExactDec, 1);

  self->sinkpad = sinkpad;
  self->srcpad = srcpad;
  self->bytes = gst_plume_byte_source_new (sinkpad);
  return self;
}

void
gst_plug_exact_dec_free (GstPlugExactDec *self)
{
  gst_plume_byte_source_free (self->bytes);
  plug_plm_input_clear (&self->spool);
  g_free (self);
}

/* Those that are set, spelt as the command spells them. */
static GHashTable *
dup_reader_options (GstElement *element, const PlugFormat *format, GError **error)
{
  g_autoptr (GHashTable) given = gst_plug_format_element_dup_options (element);
  g_autoptr (GHashTable) options = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  const PlugOptionTable *const tables[] = { &plug_reader_options, &format->read_options };

  if (g_hash_table_contains (given, "stream-name"))
    GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS,
        ("stream-name has no effect: a stored file's stream is named after the file"), (NULL));
  for (guint i = 0; i < G_N_ELEMENTS (tables); i++) {
    PLUG_FOR_OPTIONS (option, tables[i]) {
      const char *text = g_hash_table_lookup (given, option->name);
      char *value = text != NULL ? plug_option_normalise (option, text, error) : NULL;

      if (value != NULL)
        g_hash_table_insert (options, (gpointer) option->name, value);
      else if (text != NULL)
        return NULL;
    }
  }
  return g_steal_pointer (&options);
}

static GstFlowReturn
push_samples (GstPlugExactDec *self, const PlugPlmInput *input, GError **error)
{
  GstElement *element = GST_PAD_PARENT (self->sinkpad);
  const PlugFormat *format = gst_plug_format_element_get_format (element);
  g_autoptr (GHashTable) options = dup_reader_options (element, format, error);

  if (options == NULL)
    return GST_FLOW_ERROR;
  gst_plug_start_exact_stream (self->srcpad, GST_PLUME_EXACT);
  gst_element_no_more_pads (element);
  return gst_plug_push_exact_samples (self->sinkpad, self->srcpad, format, input, options, error);
}

static void
end (GstPlugExactDec *self, GstFlowReturn flow, const GError *error)
{
  self->flow = flow;
  plug_plm_input_clear (&self->spool);
  gst_plug_end_exact_stream (self->sinkpad, self->srcpad, flow, error);
}

static void
pull_file (gpointer user_data)
{
  GstPlugExactDec *self = user_data;
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_ERROR;
  PlugPlmInput input;

  gst_plume_byte_source_reset (self->bytes);
  if (gst_plume_byte_source_open (self->bytes, &input, &error) &&
      plug_plm_input_make_seekable (&input, &error)) {
    flow = push_samples (self, &input, &error);
    plug_plm_input_clear (&input);
  }
  flow = gst_plume_byte_source_explain (self->bytes, flow, &error);
  gst_pad_pause_task (self->sinkpad);
  end (self, flow, error);
}

gboolean
gst_plug_exact_dec_activate_pull (GstPlugExactDec *self, gboolean active)
{
  return active ? gst_pad_start_task (self->sinkpad, pull_file, self, NULL)
                : gst_pad_stop_task (self->sinkpad);
}

static gboolean
spool_buffer (GstPlugExactDec *self, GstBuffer *buffer, GError **error)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return plug_fail (error, PLUG_ERROR_INVALID, "a buffer's memory cannot be read");

  gboolean is_kept = map.size == 0 ||
      ((self->spool.source != NULL || plug_plm_input_init_temporary (&self->spool, error)) &&
          plug_plm_input_append (&self->spool, map.data, map.size, error));

  gst_buffer_unmap (buffer, &map);
  return is_kept;
}

GstFlowReturn
gst_plug_exact_dec_chain (GstPlugExactDec *self, GstBuffer *buffer)
{
  g_autoptr (GError) error = NULL;

  if (self->flow == GST_FLOW_OK && !spool_buffer (self, buffer, &error))
    end (self, GST_FLOW_ERROR, error);
  gst_buffer_unref (buffer);
  return self->flow;
}

static void
push_spooled (GstPlugExactDec *self)
{
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_ERROR;

  if (self->spool.source == NULL)
    plug_set_error (&error, PLUG_ERROR_INVALID, "the file is empty");
  else
    flow = push_samples (self, &self->spool, &error);
  end (self, flow, error);
}

static void
refuse_second_file (GstPlugExactDec *self)
{
  g_autoptr (GError) error = NULL;

  plug_set_error (
      &error, PLUG_ERROR_UNSUPPORTED, "an exact .plm stores one file, and a second came");
  end (self, GST_FLOW_ERROR, error);
}

/* After a flush, the file has to come again from its first byte. */
static gboolean
start_over (GstPlugExactDec *self, GstEvent *flush)
{
  gboolean is_passed_on = gst_pad_push_event (self->srcpad, gst_event_ref (flush));

  plug_plm_input_clear (&self->spool);
  self->flow = GST_FLOW_OK;
  if (GST_PAD_MODE (self->sinkpad) == GST_PAD_MODE_PULL)
    gst_plug_exact_dec_activate_pull (self, TRUE);
  return is_passed_on;
}

gboolean
gst_plug_exact_dec_sink_event (GstPlugExactDec *self, GstEvent *event)
{
  g_autoptr (GstEvent) owned = event;
  gboolean is_pushed = GST_PAD_MODE (self->sinkpad) == GST_PAD_MODE_PUSH;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      if (self->spool.source != NULL || (is_pushed && self->flow == GST_FLOW_EOS))
        refuse_second_file (self);
      return TRUE;
    case GST_EVENT_EOS:
      if (is_pushed && self->flow == GST_FLOW_OK)
        push_spooled (self);
      return TRUE;
    case GST_EVENT_FLUSH_STOP:
      return start_over (self, event);
    default:
      /* The output is a stream of its own, which has not begun. */
      return GST_EVENT_IS_SERIALIZED (event) ||
          gst_pad_push_event (self->srcpad, gst_event_ref (event));
  }
}

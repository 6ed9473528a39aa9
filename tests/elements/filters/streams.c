#include "streams.h"

PlugHeader *
new_scalar_header (const char *names)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);
  PlugHeader *header = plug_header_new (NULL);

  for (GStrv name = list; *name != NULL; name++)
    plug_header_add_value (header, *name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  fail_unless (plug_header_seal (header, NULL));
  return header;
}

void
set_header (GstHarness *harness, const PlugHeader *header)
{
  gst_harness_set_src_caps (harness, gst_plug_caps_new (GST_PLUG_RAW, header));
}

void
set_scalars (GstHarness *harness, const char *names)
{
  g_autoptr (PlugHeader) header = new_scalar_header (names);

  set_header (harness, header);
}

GstFlowReturn
push_frame (GstHarness *harness, guint time, const float *values, guint n_values)
{
  GstBuffer *buffer = gst_buffer_new_memdup (values, n_values * sizeof (float));

  GST_BUFFER_PTS (buffer) = time * GST_MSECOND;
  GST_BUFFER_DURATION (buffer) = 100 * GST_MSECOND;
  return gst_harness_push (harness, buffer);
}

void
push_gap (GstHarness *harness, guint time, guint duration)
{
  fail_unless (gst_harness_push_event (
      harness, gst_event_new_gap (time * GST_MSECOND, duration * GST_MSECOND)));
}

void
push_filler (GstHarness *harness, guint time, guint duration)
{
  fail_unless (gst_harness_push_event (
      harness, gst_plug_event_new_filler (time * GST_MSECOND, duration * GST_MSECOND)));
}

void
seek_to (GstHarness *harness, guint start)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = start * GST_MSECOND;
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
}

static GstPadProbeReturn
answer_union (GstPad *pad, GstPadProbeInfo *info, gpointer header)
{
  if (!gst_plug_query_is_union (info->data))
    return GST_PAD_PROBE_OK;
  gst_plug_query_set_union (info->data, header);
  return GST_PAD_PROBE_HANDLED;
}

void
offer_union (GstHarness *harness, PlugHeader *header)
{
  gst_pad_add_probe (
      harness->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, answer_union, header, NULL);
}

static void
log_frame (GString *log, GstBuffer *buffer)
{
  float value;

  g_string_append_printf (log, "%g", (double) GST_BUFFER_PTS (buffer) / GST_MSECOND);
  for (gsize at = 0; gst_buffer_extract (buffer, at, &value, sizeof value) > 0; at += sizeof value)
    g_string_append_printf (log, "%c%.4g", at == 0 ? '=' : ',', value);
  g_string_append_c (log, ' ');
}

static void
log_caps (GString *log, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);

  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, NULL);

  g_string_append_c (log, '[');
  for (guint i = 0; i < header->n_properties; i++) {
    g_autofree char *name = plug_header_dup_property_name (header, (int) i);

    g_string_append_printf (log, "%s%s", i > 0 ? "," : "", name);
  }
  g_string_append (log, "] ");
}

static GstPadProbeReturn
log_item (GstPad *pad, GstPadProbeInfo *info, gpointer log)
{
  GstClockTime time;
  GstClockTime duration;

  if (GST_IS_BUFFER (info->data)) {
    log_frame (log, info->data);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS) {
    log_caps (log, info->data);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP) {
    gst_event_parse_gap (info->data, &time, &duration);
    g_string_append_printf (log, gst_plug_event_is_filler (info->data) ? "%g... " : "%g~%g ",
        (double) time / GST_MSECOND, (double) duration / GST_MSECOND);
  }
  return GST_PAD_PROBE_OK;
}

static void
free_log (gpointer log)
{
  g_string_free (log, TRUE);
}

GString *
log_output (GstHarness *harness)
{
  GString *log = g_string_new (NULL);

  gst_pad_add_probe (harness->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, log_item, log, free_log);
  return log;
}

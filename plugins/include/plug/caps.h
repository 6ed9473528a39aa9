/* Headers as GStreamer caps, for appsrc and appsink. These are inline so that libplug itself needs
 * no GStreamer: a program that includes this links gstreamer-1.0 as well.
 *
 * Threads: any thread may call these.
 */
#pragma once

#include <gst/gst.h>
#include <plug/header.h>

G_BEGIN_DECLS

/* Each buffer is one frame: plug_header_get_n_values() floats. */
#define PLUG_MEDIA_TYPE_RAW "application/x-plug-raw"

/* Caps for raw frames of a sealed header. */
static inline GstCaps *
plug_header_to_caps (const PlugHeader *header)
{
  GstBuffer *codec_data = gst_buffer_new_wrapped_bytes (plug_header_get_bytes (header));
  guint numerator = 0;
  guint denominator = 1;

  plug_header_get_rate (header, &numerator, &denominator);

  GstCaps *caps = gst_caps_new_simple (PLUG_MEDIA_TYPE_RAW, "framerate", GST_TYPE_FRACTION,
      (int) numerator, (int) denominator, "codec_data", GST_TYPE_BUFFER, codec_data, NULL);

  gst_buffer_unref (codec_data);
  return caps;
}

/* The sealed header in the caps of raw or coded frames, or NULL. */
static inline PlugHeader *
plug_header_from_caps (const GstCaps *caps, GError **error)
{
  GstBuffer *codec_data = NULL;
  gpointer data = NULL;
  gsize size = 0;

  if (caps == NULL || gst_caps_get_size (caps) == 0 ||
      !gst_structure_get (
          gst_caps_get_structure (caps, 0), "codec_data", GST_TYPE_BUFFER, &codec_data, NULL)) {
    g_set_error_literal (
        error, PLUG_ERROR, PLUG_ERROR_INVALID, "the caps have no header in codec_data");
    return NULL;
  }
  gst_buffer_extract_dup (codec_data, 0, gst_buffer_get_size (codec_data), &data, &size);
  gst_buffer_unref (codec_data);

  PlugHeader *header = plug_header_from_bytes (data, size, error);

  g_free (data);
  return header;
}

G_END_DECLS

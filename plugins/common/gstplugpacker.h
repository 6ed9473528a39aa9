/* What the elements with `exact` share: they give the samples that store a file, as buffers for
 * plumemux. */
#pragma once

#include "formats/format.h"

#include <gst/gst.h>

typedef struct _GstPlugPacker GstPlugPacker;

/* The property `exact` of @element. */
gboolean gst_plug_is_exact (gpointer element);

/* Reads all of @input, which must be able to seek, and outlive the packer. It fails with
 * G_FILE_ERROR_INTR as soon as @srcpad is flushing. Warnings go to that pad's element. @path and
 * @options may be NULL. */
GstPlugPacker *gst_plug_packer_new (GstPad *srcpad, const PlugFormat *format,
    const PlugPlmInput *input, const char *path, GHashTable *options, GError **error);
void gst_plug_packer_free (GstPlugPacker *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstPlugPacker, gst_plug_packer_free)

/* NULL at the end, or with @error set. */
GstBuffer *gst_plug_packer_next (GstPlugPacker *self, GError **error);

/* Pushes every sample of @input, which is the file that came by @sinkpad. Returns GST_FLOW_EOS once
 * it has, and GST_FLOW_ERROR if it sets @error. */
GstFlowReturn gst_plug_push_exact_samples (GstPad *sinkpad, GstPad *srcpad,
    const PlugFormat *format, const PlugPlmInput *input, GHashTable *options, GError **error);

/* Pushes the events that come before data. */
void gst_plug_start_exact_stream (GstPad *srcpad, const char *media_type);

/* Ends the stream for the reason @flow, and posts @error or any other failure. After a failure
 * there is no EOS, which would have downstream finish its file as if it were whole. */
void gst_plug_end_exact_stream (
    GstPad *sinkpad, GstPad *srcpad, GstFlowReturn flow, const GError *error);

/* For the source pad of such a stream, which has no times and cannot seek. */
gboolean gst_plug_exact_src_event (GstPad *pad, GstObject *parent, GstEvent *event);
gboolean gst_plug_exact_src_query (GstPad *pad, GstObject *parent, GstQuery *query);

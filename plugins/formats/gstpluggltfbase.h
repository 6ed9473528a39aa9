/* The base class of the elements that write glTF. It keeps the frames of every input in memory, and
 * has the subclass make a file of them when all have ended. */
#pragma once

#include "formats/gltf/gltf.h"
#include "gstplugformatelement.h"

#define GST_TYPE_PLUG_GLTF_BASE (gst_plug_gltf_base_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstPlugGltfBase, gst_plug_gltf_base, GST, PLUG_GLTF_BASE, GstPlugFormatElement)

/* These are called one at a time, and must not post messages. */
struct _GstPlugGltfBaseClass {
  GstPlugFormatElementClass parent_class;

  /* A chance to fail before the whole stream has been read. May be NULL. */
  gboolean (*check_header) (GstPlugGltfBase *base, const PlugHeader *header, GError **error);
  /* @streams has a PlugGltfStream for each input. */
  GBytes *(*write) (
      GstPlugGltfBase *base, const GPtrArray *streams, PlugGltfOptions *options, GError **error);
};

/* Adds a sink pad. NULL if the element has one of that name. */
GstPad *gst_plug_gltf_base_add_input (
    GstPlugGltfBase *self, GstPadTemplate *template, const char *name);

/* Removes one. What it has brought is still written. */
void gst_plug_gltf_base_remove_input (GstPlugGltfBase *self, GstPad *pad);

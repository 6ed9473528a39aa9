/* The elements that read and write file formats. Each is an entry, in its format's own file:
 *
 *   static const GstPlugFormat decoder = { .name = "plugfoodec", ..., .new_reader = new_reader };
 *   GST_PLUG_FORMAT_DEFINE (plugfoodec, decoder)
 */
#pragma once

#include "formats/reader.h"
#include "formats/writer.h"

#include <gst/gst.h>

#define GST_PLUG_FORMAT_PARAM_FLAGS \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)

typedef struct {
  const char *name;      /* "plugfoodec" */
  const char *type_name; /* "GstPlugFooDec" */
  const char *long_name;
  const char *description;
  const char *file_caps;
  const char *stream_caps; /* NULL for raw frames alone */

  /* Adds a GParamSpec for each property. The base class keeps their values. May be NULL. */
  void (*list_properties) (GPtrArray *specs);

  /* An entry has one of these. It runs for each file, and reads properties with g_object_get(). */
  PlugReader *(*new_reader) (GstElement *element);
  PlugWriter *(*new_writer) (GstElement *element);
} GstPlugFormat;

gboolean gst_plug_format_register (GstPlugin *plugin, const GstPlugFormat *format);

#define GST_PLUG_FORMAT_DEFINE(element, format) \
  static gboolean element##_register (GstPlugin *plugin) \
  { \
    return gst_plug_format_register (plugin, &(format)); \
  } \
  GST_ELEMENT_REGISTER_DECLARE (element); \
  GST_ELEMENT_REGISTER_DEFINE_CUSTOM (element, element##_register)

/* The base class of the elements that read and write files. It stores their properties. Each format
 * in lib/formats/format.h gets a subclass for its reader and one for its writer. */
#pragma once

#include "formats/format.h"

#include <gst/gst.h>

#define GST_TYPE_PLUG_FORMAT_ELEMENT (gst_plug_format_element_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstPlugFormatElement, gst_plug_format_element, GST, PLUG_FORMAT_ELEMENT, GstElement)

struct _GstPlugFormatElementClass {
  GstElementClass parent_class;

  const PlugFormat *format;
  guint n_properties;

  /* Forgets the current file, after streaming has stopped. */
  void (*reset) (GstPlugFormatElement *element);
};

/* The parents of every format's decoder and encoder. */
GType gst_plug_format_dec_get_type (void);
GType gst_plug_format_enc_get_type (void);

/* Installs a property whose value the base class stores. */
void gst_plug_format_element_class_add_property (gpointer klass, GParamSpec *spec);

const PlugFormat *gst_plug_format_element_get_format (gpointer element);

/* The properties that are not at their defaults, as plug_format_new_reader() takes them. */
GHashTable *gst_plug_format_element_dup_options (gpointer element);

/* Warns of each property that is set and is among @ignored, a reader's or writer's. */
void gst_plug_format_element_warn_of_ignored (gpointer element, GHashTable *ignored);

/* What the decoders and encoders of file formats share: an entry, two pads and stored properties.
 */
#pragma once

#include "formats/gstplugformat.h"

#define GST_TYPE_PLUG_FORMAT_ELEMENT (gst_plug_format_element_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstPlugFormatElement, gst_plug_format_element, GST, PLUG_FORMAT_ELEMENT, GstElement)

struct _GstPlugFormatElementClass {
  GstElementClass parent_class;

  const GstPlugFormat *format;

  /* Forgets the file in hand. Streaming has stopped. */
  void (*reset) (GstPlugFormatElement *element);
};

/* The parents of the types that entries give. */
GType gst_plug_format_dec_get_type (void);
GType gst_plug_format_enc_get_type (void);

const GstPlugFormat *gst_plug_format_element_get_format (gpointer element);

/* Adds the pad called "sink" or "src". The entry's templates are not known until `constructed`. */
GstPad *gst_plug_format_element_add_pad (gpointer element, const char *name);

/* What a format's decoder does with `exact`: it gives the samples that store its input. That is
 * read more than once, so it is pulled if upstream allows, and otherwise kept in a temporary file
 * until it ends. */
#pragma once

#include "formats/format.h"

#include <gst/gst.h>

typedef struct _GstPlugExactDec GstPlugExactDec;

/* The pads are those of a GstPlugFormatElement. */
GstPlugExactDec *gst_plug_exact_dec_new (GstPad *sinkpad, GstPad *srcpad);
void gst_plug_exact_dec_free (GstPlugExactDec *self);

/* The sink pad's functions. */
gboolean gst_plug_exact_dec_activate_pull (GstPlugExactDec *self, gboolean active);
GstFlowReturn gst_plug_exact_dec_chain (GstPlugExactDec *self, GstBuffer *buffer);
gboolean gst_plug_exact_dec_sink_event (GstPlugExactDec *self, GstEvent *event);

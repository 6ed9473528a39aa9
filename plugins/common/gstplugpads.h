/* The pads called "sink" and "src", which an element always has. */
#pragma once

#include <gst/gst.h>

/* Adds their templates, with these caps. NULL stands for a pad that the element lacks. */
void gst_plug_class_add_pads (gpointer klass, const char *sink, const char *src);

/* These add a pad from its template, and return it. */
GstPad *gst_plug_add_sink_pad (
    gpointer element, GstPadChainFunction chain, GstPadEventFunction event);
GstPad *gst_plug_add_src_pad (gpointer element);
GstPad *gst_plug_add_ghost_pad (gpointer bin, GstElement *child, const char *name);

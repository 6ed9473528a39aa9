/* Properties that are stored in a field of their GstObject, under its object lock.
 *
 * The field has the property's C type. Strings and string arrays are freed with the object. */
#pragma once

#include <gst/gst.h>

#define GST_PLUG_FIELD_FLAGS (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define GST_PLUG_FIELD_READY (GST_PLUG_FIELD_FLAGS | GST_PARAM_MUTABLE_READY)
#define GST_PLUG_FIELD_PLAYING (GST_PLUG_FIELD_FLAGS | GST_PARAM_MUTABLE_PLAYING)

/* The offset for a property that the class's own set_property() and get_property() handle. */
#define GST_PLUG_NO_FIELD 0

void gst_plug_class_add_field (gpointer klass, guint offset, GParamSpec *spec);

/* Adds the read-only structure `stats`, which has no field. */
void gst_plug_class_add_stats (gpointer klass, const char *blurb);

/* Sets every field to its default. Call it from the init function. G_PARAM_CONSTRUCT is not used,
 * since a launch line could then not give a property twice.
 *
 * To mark a double as unset, store a value below its minimum afterwards. The property still reads
 * as its default. */
void gst_plug_fields_init (gpointer object);

/* A class's set_property() and get_property(), unless it has its own, which then call these. */
void gst_plug_field_set (GObject *object, guint id, const GValue *value, GParamSpec *spec);
void gst_plug_field_get (GObject *object, guint id, GValue *value, GParamSpec *spec);

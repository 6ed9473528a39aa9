/* The properties that all three network elements have. */
#pragma once

#include "net/protocols.h"

#include <gst/gst.h>

#define GST_PLUG_NET_PARAM_FLAGS \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)

/* Other properties of these elements have ids from here. */
#define GST_PLUG_NET_FIRST_FREE_PROP 16

/* Under the element's object lock. */
typedef struct {
  int port;
  char *interface;
  char *key;
  PlugProtocolId protocol;
  PlugProtocolOptions options;
} GstPlugNetSettings;

void gst_plug_net_settings_install (GObjectClass *object_class, GstPadDirection direction);
void gst_plug_net_settings_init (GstPlugNetSettings *settings, GstPadDirection direction);
void gst_plug_net_settings_clear (GstPlugNetSettings *settings);

/* Replaces @copy, which has been initialised or is all zeros. */
void gst_plug_net_settings_copy (const GstPlugNetSettings *settings, GstPlugNetSettings *copy);

/* FALSE if @id is not one of these properties. */
gboolean gst_plug_net_settings_set (GstPlugNetSettings *settings, guint id, const GValue *value);
gboolean gst_plug_net_settings_get (const GstPlugNetSettings *settings, guint id, GValue *value);

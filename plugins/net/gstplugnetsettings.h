/* The properties that all three network elements have. */
#pragma once

#include "gstplugfields.h"
#include "gstplugstream.h"
#include "net/protocols.h"

#include <gst/gst.h>

/* Raw comes first, as every protocol can carry it. */
#define GST_PLUG_NET_MOTION_CAPS GST_PLUG_RAW "; " GST_PLUG_DELTA "; " GST_PLUG_CURVES

/* A member of the element, under its object lock. */
typedef struct {
  int port;
  char *interface;
  char *key;
  char *key_file;
  int protocol;
  char *bones;
  char *shapes;
  PlugProtocolOptions options; /* without the bones and shapes */
} GstPlugNetSettings;

/* What the settings said of the datagrams when the element started. */
typedef struct {
  const PlugProtocol *protocol; /* NULL for "auto" */
  PlugProtocolOptions options;
  char *key;
} GstPlugNetFormat;

/* @offset is that of the settings in the element. */
void gst_plug_net_settings_install (gpointer klass, guint offset, GstPadDirection direction);

/* A property that takes an empty string for NULL. */
GParamSpec *gst_plug_net_param_spec_text (const char *name, const char *nick, const char *blurb);

/* Replaces @self, and reads the key's file if there is one. It takes @element's object lock. */
gboolean gst_plug_net_format_load (
    GstPlugNetFormat *self, gpointer element, const GstPlugNetSettings *settings, GError **error);
void gst_plug_net_format_clear (GstPlugNetFormat *self);

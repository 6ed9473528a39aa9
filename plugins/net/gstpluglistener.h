/* What plugudpsrc and plugroomsrc share: their properties, their socket, and the thread that reads
 * it. That thread never waits for downstream, so a stall there loses no datagram. */
#pragma once

#include "net/gstplugnetsettings.h"
#include "net/item.h"

/* Other properties of these elements have ids from here. */
#define GST_PLUG_LISTENER_FIRST_FREE_PROP 32

/* Called from the thread, with no lock held. It takes @item. NULL follows the last item. */
typedef void (*GstPlugDeliverFunc) (GstElement *element, PlugNetItem *item);

/* Which players the element wants. */
typedef struct {
  gboolean follow_one;
  const char *players; /* ids between commas, or NULL */
  GstClockTime timeout;
} GstPlugAudience;

typedef struct _GstPlugListener GstPlugListener;

void gst_plug_listener_install_properties (GObjectClass *object_class);

GstPlugListener *gst_plug_listener_new (GstElement *element, GstPlugDeliverFunc deliver);
void gst_plug_listener_free (GstPlugListener *self);

void gst_plug_listener_set_property (
    GstPlugListener *self, guint id, const GValue *value, GParamSpec *spec);
void gst_plug_listener_get_property (
    GstPlugListener *self, guint id, GValue *value, GParamSpec *spec);

/* These follow the element's state, up and then down. Those that can fail post their error. */
gboolean gst_plug_listener_open (GstPlugListener *self);
gboolean gst_plug_listener_prepare (GstPlugListener *self, const GstPlugAudience *audience);
void gst_plug_listener_play (GstPlugListener *self);
void gst_plug_listener_pause (GstPlugListener *self);
void gst_plug_listener_close (GstPlugListener *self);

/* The ids that `players` and `player-id` allow, or none for all. Valid once prepared. */
const GArray *gst_plug_listener_get_players (const GstPlugListener *self);

/* Has the thread deliver all that has arrived, and then no more. */
void gst_plug_listener_finish (GstPlugListener *self);

void gst_plug_listener_answer_latency (GstPlugListener *self, GstQuery *query);

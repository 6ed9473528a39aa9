/* What plugudpsrc and plugroomsrc share: their properties, their socket, and the thread that reads
 * it. That thread never waits for downstream, so a stall there loses no datagram. */
#pragma once

#include "gstplugnetsettings.h"
#include "net/item.h"

/* A member of the element, under its object lock. */
typedef struct {
  GstPlugNetSettings net;
  char *address;
  char *from;
  gboolean reuse;
  guint player_id;
  guint ignored_player;
  guint latency;
  gboolean drop_late;
} GstPlugListenerSettings;

/* Called from the thread, with no lock held. It takes @item. NULL follows the last item. */
typedef void (*GstPlugDeliverFunc) (GstElement *element, PlugNetItem *item);

/* Which players the element wants. */
typedef struct {
  gboolean follow_one;
  const char *players; /* ids between commas, or NULL */
  GstClockTime timeout;
} GstPlugPlayerFilter;

typedef struct _GstPlugListener GstPlugListener;

/* @offset is that of the settings in the element. */
void gst_plug_listener_install_properties (gpointer klass, guint offset);

GstPlugListener *gst_plug_listener_new (
    GstElement *element, const GstPlugListenerSettings *settings, GstPlugDeliverFunc deliver);
void gst_plug_listener_free (GstPlugListener *self);

/* For all of the element's properties. */
void gst_plug_listener_get_property (
    GstPlugListener *self, guint id, GValue *value, GParamSpec *spec);

/* Call this on the way from READY to PAUSED, ahead of the next. It posts any error. */
gboolean gst_plug_listener_prepare (GstPlugListener *self, const GstPlugPlayerFilter *filter);

/* Chains up to @parent_class, and has the socket and the thread follow the element's state. */
GstStateChangeReturn gst_plug_listener_change_state (
    GstPlugListener *self, GstElementClass *parent_class, GstStateChange transition);

/* The ids that `players` and `player-id` allow, or none for all. Valid once prepared. */
const GArray *gst_plug_listener_get_players (const GstPlugListener *self);

/* Has the thread deliver all that has arrived, and then no more. */
void gst_plug_listener_finish (GstPlugListener *self);

/* Counts a frame, chunk or audio packet for which downstream had no room. */
void gst_plug_listener_count_dropped (GstPlugListener *self);

void gst_plug_listener_answer_latency (GstPlugListener *self, GstQuery *query);

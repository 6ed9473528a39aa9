/* One stream of plugroomsrc. While its player is there it has a thread, which adds the pad, pushes
 * on it and removes it again, so that no player waits for what is downstream of another. */
#pragma once

#include "gstpluglistener.h"

/* The element message that follows the last EOS. */
#define GST_PLUG_ROOM_ENDED "plugroomsrc-ended"

/* What the branches of one element share. */
typedef struct {
  GstElement *element;
  GstPlugListener *listener;
  guint group_id;
  GThreadPool *threads;
  gint n_busy; /* atomic: the branches that have items to push, and the listener until it ends */
  gint queued_size; /* atomic */
  gint is_ending;   /* atomic: the element has had EOS, so pads stay when they end */
} GstPlugRoom;

void gst_plug_room_start (GstPlugRoom *room);

/* Says that the branches will be given no more items. */
void gst_plug_room_end (GstPlugRoom *room);

/* Waits for the threads, once every branch has been stopped. */
void gst_plug_room_join (GstPlugRoom *room);

typedef struct _GstPlugRoomBranch GstPlugRoomBranch;

/* The pad comes with the first item, unless it is wanted @at_once. */
GstPlugRoomBranch *gst_plug_room_branch_new (
    GstPlugRoom *room, guint player_id, gboolean is_voice, gboolean at_once);

void gst_plug_room_branch_stop (GstPlugRoomBranch *self);

/* Removes the pad. The branch must be idle, or the room joined. */
void gst_plug_room_branch_free (GstPlugRoomBranch *self);

/* Takes @item. Any item after PLUG_NET_END begins a new pad. */
void gst_plug_room_branch_put (GstPlugRoomBranch *self, PlugNetItem *item);

/* If its pad has had nothing yet, sends an empty filler, so that a sink there stops waiting. */
void gst_plug_room_branch_preroll (GstPlugRoomBranch *self);

/* Whether it has pushed all that it was given, and has no pad. */
gboolean gst_plug_room_branch_is_idle (GstPlugRoomBranch *self);

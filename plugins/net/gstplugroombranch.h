/* One stream of plugroomsrc. Its thread adds the pad, pushes on it and removes it again, so that no
 * player waits for what is downstream of another. */
#pragma once

#include "net/gstpluglistener.h"

/* What the branches of one element share. */
typedef struct {
  GstElement *element;
  GstPlugListener *listener;
  guint group_id;
  gint queued_size; /* atomic */
  gint is_ending;   /* atomic: the element has had EOS, so pads stay when they end */
} GstPlugRoom;

typedef struct _GstPlugRoomBranch GstPlugRoomBranch;

/* The pad comes with the first item, unless it is wanted @at_once. */
GstPlugRoomBranch *gst_plug_room_branch_new (
    GstPlugRoom *room, guint player_id, gboolean is_voice, gboolean at_once);

/* Stops the thread and removes the pad. */
void gst_plug_room_branch_free (GstPlugRoomBranch *self);

/* Takes @item. Any item after an end begins a new pad. */
void gst_plug_room_branch_put (GstPlugRoomBranch *self, PlugNetItem *item);

/* If its pad has had nothing yet, sends an empty filler, so that a sink there stops waiting. */
void gst_plug_room_branch_preroll (GstPlugRoomBranch *self);

/* Whether it has pushed all that it was given, and has no pad. */
gboolean gst_plug_room_branch_is_idle (GstPlugRoomBranch *self);

#include "gstplugroombranch.h"

#include "base/limits.h"
#include "gstplugpacketqueue.h"
#include "gstplumepad.h"

/* One thread for the motion and one for the voice of each player, and as many again for players
 * that are still leaving. */
#define MAX_THREADS (4 * PLUG_MAX_SENDERS)

struct _GstPlugRoomBranch {
  GstPlugRoom *room;
  guint player_id;
  gboolean is_voice;
  GstPlugPacketQueue queue;

  /* The listener's own. */
  gboolean has_had_items;
  gboolean is_open; /* the last item was not PLUG_NET_END */

  gint n_visits; /* atomic: visits, each from joining to PLUG_NET_END, not yet all pushed */

  /* The thread's own. */
  GstPad *pad;
  PlugSetup *setup;
  gboolean has_warned;
};

static gboolean
answer_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return gst_pad_query_default (pad, parent, query);
  gst_plug_listener_answer_latency (gst_pad_get_element_private (pad), query);
  return TRUE;
}

static gboolean
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gboolean is_seek = GST_EVENT_TYPE (event) == GST_EVENT_SEEK;

  gst_event_unref (event);
  return !is_seek;
}

static void
make_pad (GstPlugRoomBranch *self)
{
  GstElement *element = self->room->element;
  const char *kind = self->is_voice ? "audio" : "plug";
  g_autofree char *template_name = g_strconcat (kind, "_%u", NULL);
  g_autofree char *name = g_strdup_printf ("%s_%u", kind, self->player_id);

  self->pad = gst_object_ref_sink (
      gst_pad_new_from_template (gst_element_get_pad_template (element, template_name), name));
  gst_pad_set_element_private (self->pad, self->room->listener);
  gst_pad_set_query_function (self->pad, answer_query);
  gst_pad_set_event_function (self->pad, handle_event);
  gst_pad_use_fixed_caps (self->pad);
  gst_pad_set_active (self->pad, TRUE);

  g_autofree char *stream_id = gst_pad_create_stream_id (self->pad, element, name);
  GstEvent *start = gst_event_new_stream_start (stream_id);

  gst_event_set_group_id (start, self->room->group_id);
  gst_pad_push_event (self->pad, start);
}

static void
show_pad (GstPlugRoomBranch *self)
{
  if (GST_OBJECT_PARENT (self->pad) == NULL)
    gst_element_add_pad (self->room->element, self->pad);
}

static void
remove_pad (GstPlugRoomBranch *self)
{
  if (self->pad != NULL) {
    gst_pad_set_active (self->pad, FALSE);
    if (GST_OBJECT_PARENT (self->pad) != NULL)
      gst_element_remove_pad (self->room->element, self->pad);
  }
  gst_clear_object (&self->pad);
  g_clear_pointer (&self->setup, plug_setup_unref);
  self->has_warned = FALSE;
}

static void
ensure_segment (GstPlugRoomBranch *self)
{
  g_autoptr (GstEvent) sent = gst_pad_get_sticky_event (self->pad, GST_EVENT_SEGMENT, 0);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  if (sent == NULL)
    gst_pad_push_event (self->pad, gst_event_new_segment (&segment));
}

static void
use_setup (GstPlugRoomBranch *self, PlugSetup *setup)
{
  g_autoptr (GstCaps) caps = gst_plug_setup_to_caps (setup);

  g_clear_pointer (&self->setup, plug_setup_unref);
  self->setup = plug_setup_ref (setup);

  gboolean is_new = self->pad == NULL;

  if (is_new)
    make_pad (self);

  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->pad);

  if (current == NULL || !gst_caps_is_equal (current, caps))
    gst_pad_push_event (self->pad, gst_event_new_caps (caps));
  ensure_segment (self);
  if (is_new && self->is_voice)
    gst_pad_push_event (self->pad, gst_plume_event_new_identity ("voice", self->player_id));
  show_pad (self);
}

/* Whatever happens to one player's data, the others go on. An element that fails posts its own
 * error, so only a refusal needs reporting. */
static void
push_item (GstPlugRoomBranch *self, const PlugNetItem *item)
{
  if (item->packet.setup != self->setup)
    use_setup (self, item->packet.setup);

  if (item->kind != PLUG_NET_DATA) {
    gst_pad_push_event (self->pad, gst_plug_event_from_item (item));
  } else if (gst_pad_push (self->pad, gst_plug_buffer_from_item (item)) ==
          GST_FLOW_NOT_NEGOTIATED &&
      !self->has_warned) {
    self->has_warned = TRUE;
    GST_ELEMENT_WARNING (self->room->element, CORE, NEGOTIATION,
        ("what player %u sends is dropped, as the element linked to %s does not take it",
            self->player_id, GST_PAD_NAME (self->pad)),
        (NULL));
  }
}

static void
end_pad (GstPlugRoomBranch *self)
{
  if (self->pad != NULL) {
    ensure_segment (self);
    gst_pad_push_event (self->pad, gst_event_new_eos ());
  }
  if (!g_atomic_int_get (&self->room->is_ending))
    remove_pad (self);
}

/* Pushes items up to PLUG_NET_END. FALSE if the branch is stopped first. */
static gboolean
push_visit (GstPlugRoomBranch *self)
{
  for (;;) {
    g_autoptr (PlugNetItem) item = gst_plug_packet_queue_pop (&self->queue);

    if (item == NULL)
      return FALSE;
    if (item->kind == PLUG_NET_END)
      break;
    if (item->packet.setup == NULL)
      gst_pad_push_event (self->pad, gst_plug_event_from_item (item));
    else
      push_item (self, item);
  }
  end_pad (self);
  return TRUE;
}

static void
release_room (GstPlugRoom *room)
{
  if (g_atomic_int_dec_and_test (&room->n_busy))
    gst_element_post_message (room->element,
        gst_message_new_element (
            GST_OBJECT (room->element), gst_structure_new_empty (GST_PLUG_ROOM_ENDED)));
}

/* The listener may free the branch as soon as it has no visits left. */
static void
push_visits (gpointer branch, gpointer room)
{
  GstPlugRoomBranch *self = branch;

  do {
    if (!push_visit (self))
      return;
  } while (!g_atomic_int_dec_and_test (&self->n_visits));
  release_room (room);
}

static void
begin_visit (GstPlugRoomBranch *self)
{
  g_autoptr (GError) error = NULL;

  self->is_open = TRUE;
  if (g_atomic_int_add (&self->n_visits, 1) > 0)
    return;
  g_atomic_int_inc (&self->room->n_busy);
  if (!g_thread_pool_push (self->room->threads, self, &error))
    GST_ELEMENT_WARNING (self->room->element, CORE, THREAD,
        ("player %u has to wait until another leaves: %s", self->player_id, error->message),
        (NULL));
}

void
gst_plug_room_start (GstPlugRoom *room)
{
  room->group_id = gst_util_group_id_next ();
  room->threads = g_thread_pool_new (push_visits, room, MAX_THREADS, FALSE, NULL);
  g_atomic_int_set (&room->n_busy, 1);
  g_atomic_int_set (&room->is_ending, FALSE);
}

void
gst_plug_room_end (GstPlugRoom *room)
{
  release_room (room);
}

void
gst_plug_room_join (GstPlugRoom *room)
{
  if (room->threads != NULL)
    g_thread_pool_free (g_steal_pointer (&room->threads), TRUE, TRUE);
}

GstPlugRoomBranch *
gst_plug_room_branch_new (GstPlugRoom *room, guint player_id, gboolean is_voice, gboolean at_once)
{
  GstPlugRoomBranch *self = g_new (GstPlugRoomBranch, 1);

  *self = (GstPlugRoomBranch){ .room = room, .player_id = player_id, .is_voice = is_voice };
  gst_plug_packet_queue_init (&self->queue, room->element, room->listener, &room->queued_size);
  if (at_once) {
    make_pad (self);
    show_pad (self);
  }
  begin_visit (self);
  return self;
}

void
gst_plug_room_branch_stop (GstPlugRoomBranch *self)
{
  gst_plug_packet_queue_set_flushing (&self->queue, TRUE);
}

void
gst_plug_room_branch_free (GstPlugRoomBranch *self)
{
  remove_pad (self);
  gst_plug_packet_queue_clear (&self->queue);
  g_free (self);
}

void
gst_plug_room_branch_put (GstPlugRoomBranch *self, PlugNetItem *item)
{
  gboolean is_end = item->kind == PLUG_NET_END;

  if (is_end && !self->is_open) {
    plug_net_item_free (item);
    return;
  }
  if (!self->is_open)
    begin_visit (self);
  self->has_had_items = TRUE;
  self->is_open = !is_end;
  gst_plug_packet_queue_push (&self->queue, item);
}

/* No segment goes ahead of the filler, since caps could not follow one. */
void
gst_plug_room_branch_preroll (GstPlugRoomBranch *self)
{
  if (!self->has_had_items)
    gst_plug_room_branch_put (self, plug_net_item_new (PLUG_NET_FILLER, self->player_id));
}

gboolean
gst_plug_room_branch_is_idle (GstPlugRoomBranch *self)
{
  return g_atomic_int_get (&self->n_visits) == 0;
}

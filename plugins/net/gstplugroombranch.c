#include "net/gstplugroombranch.h"

#include "common/gstplumepad.h"
#include "net/gstplugoutlet.h"

struct _GstPlugRoomBranch {
  GstPlugRoom *room;
  guint player_id;
  gboolean is_voice;
  GstPlugOutlet outlet;
  GThread *thread;

  /* The listener's own. */
  gboolean has_had_items;
  guint n_ends_put;
  gboolean is_open; /* the last item was no end */

  gint n_ends_done; /* atomic */

  /* The thread's own. */
  GstPad *pad;
  PlugNetSetup *setup;
  gboolean has_caps;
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
  g_clear_pointer (&self->setup, plug_net_setup_unref);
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
use_setup (GstPlugRoomBranch *self, PlugNetSetup *setup)
{
  g_autoptr (GstCaps) caps = gst_plug_caps_from_setup (setup);

  g_clear_pointer (&self->setup, plug_net_setup_unref);
  self->setup = plug_net_setup_ref (setup);
  self->has_caps = caps != NULL;
  if (caps == NULL)
    return;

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
  if (item->setup != self->setup)
    use_setup (self, item->setup);
  if (!self->has_caps)
    return;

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
  g_atomic_int_inc (&self->n_ends_done);
}

static gpointer
push_items (gpointer user_data)
{
  GstPlugRoomBranch *self = user_data;

  for (;;) {
    g_autoptr (PlugNetItem) item = gst_plug_outlet_take (&self->outlet);

    if (item == NULL)
      return NULL;
    if (item->kind == PLUG_NET_END)
      end_pad (self);
    else if (item->setup == NULL)
      gst_pad_push_event (self->pad, gst_plug_event_from_item (item));
    else
      push_item (self, item);
  }
}

GstPlugRoomBranch *
gst_plug_room_branch_new (GstPlugRoom *room, guint player_id, gboolean is_voice, gboolean at_once)
{
  GstPlugRoomBranch *self = g_new (GstPlugRoomBranch, 1);

  *self = (GstPlugRoomBranch){ room, player_id, is_voice, .is_open = TRUE };
  gst_plug_outlet_init (&self->outlet, room->element, &room->queued_size);
  if (at_once) {
    make_pad (self);
    show_pad (self);
  }
  self->thread = g_thread_new ("plug-player", push_items, self);
  return self;
}

void
gst_plug_room_branch_free (GstPlugRoomBranch *self)
{
  gst_plug_outlet_set_flushing (&self->outlet, TRUE);
  g_thread_join (self->thread);
  remove_pad (self);
  gst_plug_outlet_clear (&self->outlet);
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
  self->has_had_items = TRUE;
  self->is_open = !is_end;
  self->n_ends_put += is_end;
  gst_plug_outlet_put (&self->outlet, item);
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
  return !self->is_open && (guint) g_atomic_int_get (&self->n_ends_done) == self->n_ends_put;
}

#include "codec/delta/packet.h"

#include "codec/delta/bits.h"
#include "codec/delta/delta.h"

#define CHECK_BITS 24
#define MAX_WIDTH 32
#define N_KINDS (PLUG_KIND_SCALE + 1)

/* Two symbols are set aside. The others give a width, by how far it is from the one expected. */
#define SYMBOL_UNCHANGED 3
#define SYMBOL_IN_FULL 11

/* The orders of the Golomb codes. */
#define LEVEL_ORDER 3
#define FULL_WIDTH_ORDER 1
#define RUN_ORDER 0

/* What the earlier properties of one kind in a packet say about the next. */
typedef struct {
  /* A running mean of 8 x width + level, which is about the logarithm of how fast they move. */
  int pace;
  gboolean has_pace;
  int full_width;
  int level;
} Context;

static void
init_contexts (Context *contexts)
{
  for (guint i = 0; i < N_KINDS; i++)
    contexts[i] = (Context){ .level = PLUG_LEVEL_UNIT };
}

static int
expect_width (const Context *context, const PlugGridPoint *point)
{
  return context->has_pace ? CLAMP ((context->pace - (int) point->level + 4) / 8, 1, MAX_WIDTH) : 4;
}

static void
learn_width (Context *context, const PlugGridPoint *point, int width)
{
  int pace = 8 * width + (int) point->level;

  context->pace = context->has_pace ? (context->pace + pace) / 2 : pace;
  context->has_pace = TRUE;
}

static guint32
mix (guint32 check, guint32 word)
{
  check = (check ^ word) * 0x9e3779b1u;
  return check ^ check >> 15;
}

/* A check of the result and not of the packet, so that it also fails for a decoder that started
 * from the wrong frame. That leaves no need for sequence numbers, which wrap and start again. */
static guint32
compute_check (const PlugHeader *header, const PlugGridPoint *points)
{
  guint32 check = 1;

  for (guint i = 0; i < header->n_properties; i++) {
    guint n_axes = plug_grid_count_axes (&header->properties[i], points[i].level);

    check = mix (check, 2 * points[i].level + (points[i].still ? 1 : 0));
    for (guint j = 0; j < n_axes; j++)
      check = mix (check, (guint32) points[i].counts[j]);
  }
  return check >> (32 - CHECK_BITS);
}

static void
put_change (PlugPacketWriter *writer, int *last, int value, guint order)
{
  plug_packet_put_golomb (writer, (guint32) plug_zigzag (value - *last), order);
  *last = value;
}

static void
put_counts (
    PlugPacketWriter *writer, const PlugProperty *property, const PlugGridPoint *point, int width)
{
  for (guint i = 0; i < plug_grid_count_axes (property, point->level); i++)
    plug_packet_put (writer, (guint32) point->counts[i], (guint) width);
}

static void
put_in_full (PlugPacketWriter *writer, Context *context, const PlugProperty *property,
    const PlugGridPoint *point)
{
  int width = plug_width_between (&(PlugGridPoint){ 0 }, point);

  plug_packet_put (writer, point->still ? 1 : 0, 1);
  put_change (writer, &context->level, (int) point->level, LEVEL_ORDER);
  put_change (writer, &context->full_width, width, FULL_WIDTH_ORDER);
  put_counts (writer, property, point, width);
}

static void
put_low_bits (PlugPacketWriter *writer, Context *context, const PlugProperty *property,
    const PlugGridPoint *point, int width)
{
  guint32 symbol = (guint32) plug_zigzag (width - expect_width (context, point));

  symbol += symbol >= SYMBOL_UNCHANGED;
  symbol += symbol >= SYMBOL_IN_FULL;
  plug_packet_put_rice (writer, symbol);
  put_counts (writer, property, point, width);
  learn_width (context, point, width);
}

static void
end_run (PlugPacketWriter *writer, guint *n_unchanged)
{
  if (*n_unchanged == 0)
    return;
  plug_packet_put_rice (writer, SYMBOL_UNCHANGED);
  plug_packet_put_golomb (writer, *n_unchanged - 1, RUN_ORDER);
  *n_unchanged = 0;
}

static gboolean
can_skip_still (const PlugWindow *window, const PlugGridPoint *points)
{
  for (guint i = 0; i < window->n_properties; i++) {
    if ((points[i].still || plug_window_has_still (window, i)) &&
        plug_window_get_width (window, i, &points[i]) != 0)
      return FALSE;
  }
  return TRUE;
}

static void
put_changes (PlugPacketWriter *writer, Context *contexts, const PlugHeader *header,
    const PlugWindow *window, const PlugGridPoint *points)
{
  gboolean skips_still = can_skip_still (window, points);
  guint n_unchanged = 0;

  plug_packet_put (writer, skips_still ? 1 : 0, 1);
  for (guint i = 0; i < header->n_properties; i++) {
    if (skips_still && points[i].still)
      continue;

    const PlugProperty *property = &header->properties[i];
    int width = plug_window_get_width (window, i, &points[i]);

    if (width == 0) {
      n_unchanged++;
      continue;
    }
    end_run (writer, &n_unchanged);
    if (width == PLUG_WIDTH_NONE) {
      plug_packet_put_rice (writer, SYMBOL_IN_FULL);
      put_in_full (writer, &contexts[property->kind], property, &points[i]);
    } else {
      put_low_bits (writer, &contexts[property->kind], property, &points[i], width);
    }
  }
  end_run (writer, &n_unchanged);
}

GBytes *
plug_packet_write (const PlugHeader *header, const PlugWindow *window, const PlugGridPoint *points)
{
  PlugPacketWriter writer = { .bytes = g_byte_array_sized_new (128) };
  Context contexts[N_KINDS];

  init_contexts (contexts);
  plug_packet_put (&writer, compute_check (header, points), CHECK_BITS);
  plug_packet_put (&writer, window == NULL ? 1 : 0, 1);
  if (window != NULL) {
    put_changes (&writer, contexts, header, window, points);
  } else {
    for (guint i = 0; i < header->n_properties; i++) {
      const PlugProperty *property = &header->properties[i];

      put_in_full (&writer, &contexts[property->kind], property, &points[i]);
    }
  }
  plug_packet_pad (&writer);
  return g_byte_array_free_to_bytes (writer.bytes);
}

/* A value out of range fails the packet. */
static int
add_change (PlugPacketReader *reader, int base, guint32 change, int lowest, int highest)
{
  gint64 value = base + plug_unzigzag (change);

  if (value >= lowest && value <= highest)
    return (int) value;
  reader->cursor.failed = TRUE;
  return lowest;
}

/* Moves each count to the nearest one that ends in the bits that are given. */
static void
get_counts (PlugPacketReader *reader, const PlugProperty *property, PlugGridPoint *point, int width)
{
  if (width == 0)
    return;
  for (guint i = 0; i < plug_grid_count_axes (property, point->level); i++) {
    guint32 lowest = (guint32) point->counts[i] - (1u << (width - 1));
    guint32 ending = plug_packet_get (reader, (guint) width);

    point->counts[i] = (gint32) (lowest + plug_low_bits (ending - lowest, (guint) width));
  }
}

static void
get_in_full (
    PlugPacketReader *reader, Context *context, const PlugProperty *property, PlugGridPoint *point)
{
  gboolean still = plug_packet_get (reader, 1) != 0;

  context->level = add_change (
      reader, context->level, plug_packet_get_golomb (reader, LEVEL_ORDER), 0, PLUG_LEVEL_MAX);
  context->full_width = add_change (
      reader, context->full_width, plug_packet_get_golomb (reader, FULL_WIDTH_ORDER), 0, MAX_WIDTH);
  *point = (PlugGridPoint){ .level = (guint32) context->level, .still = still };
  get_counts (reader, property, point, context->full_width);
}

static void
get_low_bits (PlugPacketReader *reader, Context *context, const PlugProperty *property,
    PlugGridPoint *point, guint32 symbol)
{
  guint32 change = symbol - (symbol > SYMBOL_UNCHANGED) - (symbol > SYMBOL_IN_FULL);
  int width = add_change (reader, expect_width (context, point), change, 1, MAX_WIDTH);

  get_counts (reader, property, point, width);
  learn_width (context, point, width);
}

gboolean
plug_delta_is_keyframe (const guint8 *data, gsize size)
{
  return size > CHECK_BITS / 8 && data[CHECK_BITS / 8] >> 7 != 0;
}

gboolean
plug_packet_read (const PlugHeader *header, const guint8 *data, gsize size, PlugGridPoint *points)
{
  PlugPacketReader reader = { .cursor = plug_cursor (data, size) };
  guint32 check = plug_packet_get (&reader, CHECK_BITS);
  gboolean keyframe = plug_packet_get (&reader, 1) != 0;
  gboolean skips_still = !keyframe && plug_packet_get (&reader, 1) != 0;
  guint32 n_unchanged = 0;
  Context contexts[N_KINDS];

  init_contexts (contexts);
  for (guint i = 0; i < header->n_properties && !reader.cursor.failed; i++) {
    const PlugProperty *property = &header->properties[i];

    if (skips_still && points[i].still)
      continue;
    if (n_unchanged > 0) {
      n_unchanged--;
      continue;
    }

    guint32 symbol = keyframe ? SYMBOL_IN_FULL : plug_packet_get_rice (&reader);

    if (symbol == SYMBOL_UNCHANGED)
      n_unchanged = plug_packet_get_golomb (&reader, RUN_ORDER);
    else if (symbol == SYMBOL_IN_FULL)
      get_in_full (&reader, &contexts[property->kind], property, &points[i]);
    else
      get_low_bits (&reader, &contexts[property->kind], property, &points[i], symbol);
  }
  return !reader.cursor.failed && n_unchanged == 0 && plug_cursor_left (&reader.cursor) == 0 &&
      compute_check (header, points) == check;
}

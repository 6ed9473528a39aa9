#include "codec/delta/packet.h"

#include "codec/delta/coder.h"
#include "codec/delta/delta.h"

#define CHECK_BITS 24
#define N_KINDS (PLUG_KIND_SCALE + 1)

/* A level is coded as its difference from the last, in a Golomb code of this order. The first is
 * relative to a step of 1/256. */
#define LEVEL_ORDER 3
#define FIRST_LEVEL 448

/* The width that is expected where nothing is known. */
#define FIRST_WIDTH 3

/* How a width differs from the one expected. */
typedef struct {
  PlugChance is_above;
  PlugChance goes_on[2]; /* by is_above */
} WidthModel;

/* What the earlier properties of one kind in a packet say about the next. */
typedef struct {
  gboolean changed;
  PlugChance changes[2]; /* by whether the last one changed */
  PlugChance is_in_full;
  PlugChance is_still;
  PlugChance has_new_grid;
  WidthModel main;
  WidthModel twist;

  /* A pace is a running mean of 8 x width + level, which is about the logarithm of how far
   * properties move. It is 0 until there is one. */
  int pace;
  int full_paces[2];      /* by stillness */
  PlugGridPoint grids[2]; /* the last that was given, by stillness */
} Context;

static void
init_contexts (Context *contexts)
{
  for (guint kind = 0; kind < N_KINDS; kind++) {
    gboolean is_motion = plug_kind_is_motion (kind);

    contexts[kind] = (Context){
      .changed = TRUE,
      .changes = { PLUG_CHANCE (60), PLUG_CHANCE (85) },
      .is_in_full = PLUG_CHANCE (1),
      .is_still = PLUG_CHANCE (is_motion ? 20 : 1),
      .has_new_grid = PLUG_CHANCE (is_motion ? 90 : 20),
      .main = { PLUG_CHANCE (40), { PLUG_CHANCE (40), PLUG_CHANCE (40) } },
      .twist = { PLUG_CHANCE (40), { PLUG_CHANCE (40), PLUG_CHANCE (20) } },
      .grids = { { .level = FIRST_LEVEL }, { .level = FIRST_LEVEL, .still = TRUE } },
    };
  }
}

static int
expect_width (int pace, const PlugGridPoint *point)
{
  return pace != 0 ? CLAMP ((pace - (int) point->level) / 8, 1, PLUG_WIDTH_MAX) : FIRST_WIDTH;
}

static int
expect_twist_width (int main_width, const PlugGridPoint *point)
{
  return MAX (main_width - (int) point->twist - 2, 0);
}

static void
learn_pace (int *pace, const PlugGridPoint *point, int width)
{
  int latest = 8 * width + (int) point->level;

  *pace = *pace != 0 ? (*pace + latest) / 2 : latest;
}

/* A changed point has a main width of at least 1, unless it may be only its twist that changed. */
static int
get_least_width (const PlugGridPoint *point, gboolean in_full)
{
  return in_full || point->twist != 0 ? 0 : 1;
}

/* How far the count of @axis may be from the decoder's last one. */
static gint64
get_radius (const PlugGridPoint *point, PlugWidths widths, guint axis)
{
  return (G_GINT64_CONSTANT (1) << (axis == 2 && point->twist != 0 ? widths.twist : widths.main)) -
      1;
}

static gint64
floor_mod (gint64 value, gint64 modulus)
{
  return (value % modulus + modulus) % modulus;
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

    check = mix (check, 8 * points[i].level + 2 * points[i].twist + (points[i].still ? 1 : 0));
    for (guint j = 0; j < n_axes; j++)
      check = mix (check, (guint32) points[i].counts[j]);
  }
  return check >> (32 - CHECK_BITS);
}

static void
put_width (PlugDeltaPacketWriter *writer, WidthModel *model, int least, int expected, int width)
{
  gboolean is_above = width > expected;

  plug_delta_packet_put_flag (writer, &model->is_above, is_above);
  for (int at = expected + is_above; at > least; at += is_above ? 1 : -1) {
    plug_delta_packet_put_flag (writer, &model->goes_on[is_above], at != width);
    if (at == width)
      break;
  }
}

static void
put_counts (PlugDeltaPacketWriter *writer, Context *context, const PlugProperty *property,
    const PlugGridPoint *point, PlugWidths widths, gboolean in_full)
{
  int *pace = in_full ? &context->full_paces[point->still] : &context->pace;

  put_width (writer, &context->main, get_least_width (point, in_full), expect_width (*pace, point),
      widths.main);
  learn_pace (pace, point, widths.main);
  if (point->twist != 0)
    put_width (writer, &context->twist, 0, expect_twist_width (widths.main, point), widths.twist);
  for (guint i = 0; i < plug_grid_count_axes (property, point->level); i++) {
    gint64 modulus = 2 * get_radius (point, widths, i) + 1;

    plug_delta_packet_put_digit (
        writer, (guint64) floor_mod (point->counts[i], modulus), (guint64) modulus);
  }
}

static void
put_in_full (PlugDeltaPacketWriter *writer, Context *context, const PlugProperty *property,
    const PlugGridPoint *point)
{
  PlugGridPoint *grid = &context->grids[point->still];

  plug_delta_packet_put_flag (writer, &context->is_still, point->still);
  plug_delta_packet_put_flag (writer, &context->has_new_grid, !plug_grid_is_same (grid, point));
  if (!plug_grid_is_same (grid, point)) {
    plug_delta_packet_put_golomb (
        writer, (guint32) plug_zigzag ((gint64) point->level - grid->level), LEVEL_ORDER);
    if (property->kind == PLUG_KIND_ROTATION && !point->still)
      plug_delta_packet_put_digit (writer, point->twist, PLUG_TWIST_MAX + 1);
    *grid = *point;
  }
  put_counts (writer, context, property, point, plug_get_full_widths (point), TRUE);
}

static gboolean
is_change (PlugWidths widths)
{
  return widths.main != 0 || widths.twist != 0;
}

static void
put_change (PlugDeltaPacketWriter *writer, Context *context, const PlugProperty *property,
    const PlugGridPoint *point, PlugWidths widths)
{
  plug_delta_packet_put_flag (writer, &context->changes[context->changed], is_change (widths));
  context->changed = is_change (widths);
  if (!context->changed)
    return;
  plug_delta_packet_put_flag (writer, &context->is_in_full, widths.main == PLUG_WIDTH_NONE);
  if (widths.main == PLUG_WIDTH_NONE)
    put_in_full (writer, context, property, point);
  else
    put_counts (writer, context, property, point, widths, FALSE);
}

static gboolean
can_skip_still (const PlugDeltaHistory *history, const PlugGridPoint *points)
{
  for (guint i = 0; i < history->n_properties; i++) {
    if ((points[i].still || plug_delta_history_has_still (history, i)) &&
        is_change (plug_delta_history_get_widths (history, i, &points[i])))
      return FALSE;
  }
  return TRUE;
}

GBytes *
plug_delta_packet_write (
    const PlugHeader *header, const PlugDeltaHistory *history, const PlugGridPoint *points)
{
  PlugDeltaPacketWriter writer = plug_delta_packet_writer ();
  gboolean skips_still = history != NULL && can_skip_still (history, points);
  Context contexts[N_KINDS];

  init_contexts (contexts);
  plug_delta_packet_put_digit (&writer, history == NULL ? 1 : 0, 2);
  plug_delta_packet_put_digit (&writer, compute_check (header, points), 1 << CHECK_BITS);
  if (history != NULL)
    plug_delta_packet_put_digit (&writer, skips_still ? 0 : 1, 2);
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];
    Context *context = &contexts[property->kind];

    if (history == NULL)
      put_in_full (&writer, context, property, &points[i]);
    else if (!(skips_still && points[i].still))
      put_change (&writer, context, property, &points[i],
          plug_delta_history_get_widths (history, i, &points[i]));
  }
  return plug_delta_packet_finish (&writer);
}

static int
get_width (PlugDeltaPacketReader *reader, WidthModel *model, int least, int expected)
{
  gboolean is_above = plug_delta_packet_get_flag (reader, &model->is_above);
  int width = expected + is_above;

  while (width > least && width <= PLUG_WIDTH_MAX &&
      plug_delta_packet_get_flag (reader, &model->goes_on[is_above]))
    width += is_above ? 1 : -1;
  reader->failed |= width > PLUG_WIDTH_MAX;
  return width;
}

/* Moves each count to the nearest one that has the remainder that is given. */
static void
get_counts (PlugDeltaPacketReader *reader, Context *context, const PlugProperty *property,
    PlugGridPoint *point, gboolean in_full)
{
  int *pace = in_full ? &context->full_paces[point->still] : &context->pace;
  PlugWidths widths = { 0, 0 };

  widths.main = get_width (
      reader, &context->main, get_least_width (point, in_full), expect_width (*pace, point));
  learn_pace (pace, point, widths.main);
  if (point->twist != 0)
    widths.twist = get_width (reader, &context->twist, 0, expect_twist_width (widths.main, point));
  for (guint i = 0; i < plug_grid_count_axes (property, point->level); i++) {
    gint64 radius = get_radius (point, widths, i);
    gint64 lowest = point->counts[i] - radius;
    gint64 rest = (gint64) plug_delta_packet_get_digit (reader, (guint64) (2 * radius + 1));

    point->counts[i] = (gint32) (lowest + floor_mod (rest - lowest, 2 * radius + 1));
  }
}

static void
get_in_full (PlugDeltaPacketReader *reader, Context *context, const PlugProperty *property,
    PlugGridPoint *point)
{
  PlugGridPoint *grid = &context->grids[plug_delta_packet_get_flag (reader, &context->is_still)];

  if (plug_delta_packet_get_flag (reader, &context->has_new_grid)) {
    grid->level += (guint32) plug_unzigzag (plug_delta_packet_get_golomb (reader, LEVEL_ORDER));
    if (grid->level > PLUG_LEVEL_MAX) {
      reader->failed = TRUE;
      return;
    }
    if (property->kind == PLUG_KIND_ROTATION && !grid->still)
      grid->twist = (guint32) plug_delta_packet_get_digit (reader, PLUG_TWIST_MAX + 1);
  }
  *point = *grid;
  get_counts (reader, context, property, point, TRUE);
}

static void
get_change (PlugDeltaPacketReader *reader, Context *context, const PlugProperty *property,
    PlugGridPoint *point)
{
  context->changed = plug_delta_packet_get_flag (reader, &context->changes[context->changed]);
  if (!context->changed)
    return;
  if (plug_delta_packet_get_flag (reader, &context->is_in_full))
    get_in_full (reader, context, property, point);
  else
    get_counts (reader, context, property, point, FALSE);
}

/* The first digit, in base 2, is the first bit. */
gboolean
plug_delta_is_keyframe (const guint8 *data, gsize size)
{
  return size > 0 && data[0] >> 7 != 0;
}

gboolean
plug_delta_packet_read (
    const PlugHeader *header, const guint8 *data, gsize size, PlugGridPoint *points)
{
  PlugDeltaPacketReader reader = plug_delta_packet_reader (data, size);
  gboolean keyframe = plug_delta_packet_get_digit (&reader, 2) != 0;
  guint64 check = plug_delta_packet_get_digit (&reader, 1 << CHECK_BITS);
  gboolean skips_still = !keyframe && plug_delta_packet_get_digit (&reader, 2) == 0;
  Context contexts[N_KINDS];

  init_contexts (contexts);
  for (guint i = 0; i < header->n_properties && !reader.failed; i++) {
    const PlugProperty *property = &header->properties[i];
    Context *context = &contexts[property->kind];

    if (keyframe)
      get_in_full (&reader, context, property, &points[i]);
    else if (!(skips_still && points[i].still))
      get_change (&reader, context, property, &points[i]);
  }
  return size > 0 && !reader.failed && reader.n_left == 0 &&
      compute_check (header, points) == check;
}

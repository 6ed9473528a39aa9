#include "formats/fbx/curve.h"

#include "base/error.h"
#include "base/wire.h"

#include <math.h>

#define MAX_TIME 1e9
#define MAX_VALUE 1e15

/* In KeyAttrFlags. */
#define CONSTANT 0x2
#define CUBIC 0x8
#define CONSTANT_NEXT 0x100
#define TANGENT_TCB 0x200
#define TANGENT_USER 0x400
#define FLAT_BY_EQUAL_KEY 0x1000
#define TIME_INDEPENDENT 0x2000
#define NO_OVERSHOOT 0x4000
#define WEIGHTED_START 0x1000000
#define WEIGHTED_END 0x2000000
#define HAS_VELOCITY 0x30000000

/* KeyAttrDataFloat has this many for each flag: the slopes at the start and end of the segment, or
 * the biases of automatic tangents; their weights, as two 16-bit numbers; and velocities. */
#define DATA_WIDTH 4

enum {
  TIMES,
  VALUES,
  FLAGS,
  DATA,
  RUNS,
  N_ARRAYS
};

static const char *const array_names[N_ARRAYS] = { "KeyTime", "KeyValueFloat", "KeyAttrFlags",
  "KeyAttrDataFloat", "KeyAttrRefCount" };

static double
get (const GPtrArray *arrays, guint which, gsize index)
{
  const GArray *array = g_ptr_array_index (arrays, which);

  return index < array->len ? g_array_index (array, double, index) : 0;
}

static guint
count (const GPtrArray *arrays, guint which)
{
  return ((const GArray *) g_ptr_array_index (arrays, which))->len;
}

/* ASCII files mostly give the bits of each float, as a whole number. */
static float
get_datum (const PlugFbxTree *tree, const GPtrArray *arrays, gsize index)
{
  double number = get (arrays, DATA, index);

  if (!tree->is_binary && number == floor (number) && fabs (number) > 1e6 &&
      fabs (number) <= G_MAXUINT32)
    return plug_float_from_bits ((guint32) (gint64) number);
  return fabs (number) < G_MAXFLOAT ? (float) number : NAN;
}

static void
read_segment (
    const PlugFbxTree *tree, const GPtrArray *arrays, gsize run, guint flags, PlugFbxKey *key)
{
  guint32 weights = plug_float_to_bits (get_datum (tree, arrays, DATA_WIDTH * run + 2));

  for (guint end = 0; end < 2; end++) {
    key->slopes[end] = get_datum (tree, arrays, DATA_WIDTH * run + end);
    key->weights[end] = flags & (end == 0 ? WEIGHTED_START : WEIGHTED_END)
        ? MIN ((float) (weights >> 16 * end & 0xffff) / 10000, 1)
        : 1.0F / 3;
  }
  if (flags & CONSTANT)
    key->segment = flags & CONSTANT_NEXT ? PLUG_FBX_HOLD_NEXT : PLUG_FBX_HOLD;
  else if (flags & CUBIC)
    key->segment =
        fabsf (key->slopes[0]) + fabsf (key->slopes[1]) < MAX_VALUE && !(flags & HAS_VELOCITY)
        ? PLUG_FBX_CUBIC
        : PLUG_FBX_UNKNOWN;
}

static double
get_chord (const PlugFbxKey *from, const PlugFbxKey *to)
{
  return (to->value - from->value) / fmax (to->time - from->time, PLUG_FBX_SAME_TIME);
}

/* The slope that Autodesk's programs give an automatic tangent. @before and @after are the keys on
 * either side or, at the ends of the curve, @key itself. */
static double
find_slope (const PlugFbxKey *before, const PlugFbxKey *key, const PlugFbxKey *after, guint flags)
{
  double in = get_chord (before, key);
  double out = get_chord (key, after);
  double slope = get_chord (before, after);

  if (flags & FLAT_BY_EQUAL_KEY && ((before != key && in == 0) || (after != key && out == 0)))
    return 0;
  if (key->time > before->time && after->time > key->time && !(flags & TIME_INDEPENDENT))
    slope =
        (slope + in + (out - in) * (key->time - before->time) / (after->time - before->time)) / 2;
  if (!(flags & NO_OVERSHOOT))
    return slope;
  if (in * out <= 0)
    return 0;

  double limit = fmin (fabs (in) / before->weights[1], fabs (out) / key->weights[0]);

  return CLAMP (slope, -limit, limit);
}

/* Settles the tangents on both sides of a key. Those of a user are settled already. */
static void
settle_tangents (PlugFbxCurve *curve, guint index, guint flags)
{
  PlugFbxKey *key = &curve->keys[index];
  PlugFbxKey *before = index > 0 ? key - 1 : key;
  gboolean ends_cubic = before != key && before->segment == PLUG_FBX_CUBIC;
  gboolean is_biased = !(flags & TIME_INDEPENDENT) &&
      (key->slopes[0] != 0 || (ends_cubic && before->slopes[1] != 0));

  if (flags & CONSTANT || !(flags & CUBIC) || (flags & TANGENT_USER && !(flags & TANGENT_TCB)))
    return;
  if (flags & TANGENT_TCB || is_biased) {
    key->segment = PLUG_FBX_UNKNOWN;
    if (ends_cubic)
      before->segment = PLUG_FBX_UNKNOWN;
    return;
  }
  key->slopes[0] = (float) find_slope (before, key, key + (index + 1 < curve->n_keys), flags);
  if (ends_cubic)
    before->slopes[1] = key->slopes[0];
}

/* Each flag stands for a run of keys. */
static void
read_segments (const PlugFbxTree *tree, const GPtrArray *arrays, PlugFbxCurve *curve)
{
  gsize run = 0;
  double run_end = get (arrays, RUNS, 0);

  for (guint i = 0; i < curve->n_keys; i++) {
    while (i >= run_end && run + 1 < count (arrays, RUNS))
      run_end += get (arrays, RUNS, ++run);

    guint flags = (guint) (gint64) fmin (fmax (get (arrays, FLAGS, run), G_MININT), G_MAXUINT);

    read_segment (tree, arrays, run, flags, &curve->keys[i]);
    settle_tangents (curve, i, flags);
  }
}

static double
bezier (double first, double second, double last, double at)
{
  return at * (3 * (1 - at) * ((1 - at) * first + at * second) + at * at * last);
}

/* How far the cubic that starts at @key has risen, at @fraction of its time. */
static double
follow_cubic (const PlugFbxKey *key, double fraction)
{
  double span = key[1].time - key->time;
  double rise = key[1].value - key->value;
  double at = fraction;

  /* With weights, time is a cubic too. */
  if (key->weights[0] != 1.0F / 3 || key->weights[1] != 1.0F / 3) {
    at = 0.5;
    for (int bit = 2; bit < 32; bit++)
      at += ldexp (bezier (key->weights[0], 1 - key->weights[1], 1, at) < fraction ? 1 : -1, -bit);
  }
  return bezier (key->slopes[0] * span * key->weights[0],
      rise - key->slopes[1] * span * key->weights[1], rise, at);
}

/* Between its keys, a cubic may leave their range. */
static void
find_range (PlugFbxCurve *curve)
{
  curve->low = G_MAXFLOAT;
  curve->high = -G_MAXFLOAT;
  for (guint i = 0; i < curve->n_keys; i++) {
    const PlugFbxKey *key = &curve->keys[i];
    gboolean is_cubic = key->segment == PLUG_FBX_CUBIC && i + 1 < curve->n_keys;
    double swing = is_cubic
        ? (fabsf (key->slopes[0]) + fabsf (key->slopes[1])) * (key[1].time - key->time)
        : 0;

    curve->low = MIN (curve->low, key->value - (float) swing);
    curve->high = MAX (curve->high, key->value + (float) swing);
  }
}

static gboolean
goes_on (const PlugFbxTree *tree, const PlugFbxRecord *record, const char *side)
{
  const PlugFbxRecord *type = plug_fbx_find (plug_fbx_find (record, side), "Type");

  return type != NULL && !plug_fbx_has_text (tree, type, 0, "C") &&
      plug_fbx_get_integer (tree, type, 0) != 'C';
}

PlugFbxCurve *
plug_fbx_curve_read (const PlugFbxTree *tree, const PlugFbxRecord *record, double tick,
    gsize *allowance, GError **error)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (PlugFbxCurve) curve = g_new0 (PlugFbxCurve, 1);

  for (guint i = 0; i < N_ARRAYS; i++) {
    GArray *array =
        plug_fbx_read_array (tree, plug_fbx_find (record, array_names[i]), allowance, error);

    if (array == NULL)
      return NULL;
    g_ptr_array_add (arrays, array);
  }
  if (count (arrays, TIMES) != count (arrays, VALUES))
    return plug_fail_null (error, PLUG_ERROR_INVALID, "it has %u times but %u values",
        count (arrays, TIMES), count (arrays, VALUES));

  curve->n_keys = count (arrays, TIMES);
  curve->keys = g_new0 (PlugFbxKey, curve->n_keys);
  for (guint i = 0; i < curve->n_keys; i++) {
    PlugFbxKey *key = &curve->keys[i];

    key->time = get (arrays, TIMES, i) * tick;
    if (!(fabs (key->time) < MAX_TIME && fabs (get (arrays, VALUES, i)) < MAX_VALUE))
      return plug_fail_null (error, PLUG_ERROR_INVALID, "key %u is too large, or no number", i);
    if (i > 0 && key->time < key[-1].time)
      return plug_fail_null (
          error, PLUG_ERROR_INVALID, "key %u is earlier than the one before it", i);
    key->value = (float) get (arrays, VALUES, i);
  }
  read_segments (tree, arrays, curve);
  find_range (curve);
  curve->goes_on =
      goes_on (tree, record, "Pre-Extrapolation") || goes_on (tree, record, "Post-Extrapolation");
  return g_steal_pointer (&curve);
}

void
plug_fbx_curve_free (PlugFbxCurve *curve)
{
  g_free (curve->keys);
  g_free (curve);
}

double
plug_fbx_curve_evaluate (const PlugFbxCurve *curve, double time)
{
  const PlugFbxKey *key = curve->keys;

  for (guint n = curve->n_keys; n > 1; n -= n / 2) {
    if (key[n / 2].time <= time + PLUG_FBX_SAME_TIME)
      key += n / 2;
  }
  if (time <= key->time + PLUG_FBX_SAME_TIME || key == curve->keys + curve->n_keys - 1 ||
      key->segment == PLUG_FBX_HOLD)
    return key->value;
  if (key->segment == PLUG_FBX_HOLD_NEXT)
    return key[1].value;

  double fraction = (time - key->time) / (key[1].time - key->time);

  return key->value +
      (key->segment == PLUG_FBX_CUBIC ? follow_cubic (key, fraction)
                                      : (key[1].value - key->value) * fraction);
}

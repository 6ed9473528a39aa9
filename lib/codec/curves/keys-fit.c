/* Fits keys greedily: each span is made as long as it can be. */
#include "codec/curves/keys.h"

#include "model/space.h"

/* Half a step, less room for rounding in the evaluation. */
#define ALLOWED_ERROR 0.4999

/* A low estimate of the bits that a span takes besides its length and rise, for giving up early. */
#define BITS_PER_LINE 4
#define BITS_PER_CUBIC 16

#define LARGEST_NUMBER (1 << 30)

/* A cubic is fitted to about this many of its frames, since more would change it little. */
#define N_SAMPLES 8
/* Keeps the fit solvable when there are fewer frames than unknowns. */
#define RIDGE 1e-9
/* Outweighs all the frames of a fit. */
#define PIN_WEIGHT 1e12

/* The search for a cubic's length, in frames, ends within one part in SEARCH_PARTS of the longest.
 */
#define FIRST_GUESS 24
#define LEAST_GUESS 4
#define SEARCH_PARTS 8
#define FAST_SEARCH_PARTS 3

/* A cubic has no fourth difference. Values are smooth if theirs, over frames STRIDE apart, is
 * mostly this many steps or fewer. */
#define STRIDE 3
#define SMALL_DIFFERENCE 2
#define MOSTLY 0.6
/* They are very smooth if that holds nearly always, and between adjacent frames it is then also
 * below NOISE. */
#define NEARLY_ALWAYS 0.9
#define NOISE 2
/* A bend is a second difference, in steps. Between far keys that are held or joined by lines, most
 * bends are below STRAIGHT. A coded parent adds noise to those, so where the keys are sharp enough
 * to raise the mean bend above SPIKY, NOISE is the limit in its place. */
#define STRAIGHT 0.05
#define SPIKY 10
/* Slow curves also have small bends, but all of a size. Corners make the mean square of the bends
 * at least this many times the square of their mean. */
#define UNEVEN 5

/* The frames from the latest key to the next one that must be a key. */
typedef struct {
  const double *targets;
  const double *times;
  guint n_frames; /* after the key */
  double from;    /* the key's value, in half steps */
  guint search_parts;
} Stretch;

/* Weights rest at 0, and must come back exactly there. A key costs less than a patch. */
static inline gboolean
is_pinned (const Stretch *stretch, guint frame)
{
  return stretch->targets[frame] == 0;
}

static inline double
fourth_difference (const double *values, gsize stride)
{
  return fabs (values[0] + values[4 * stride] - 4 * (values[stride] + values[3 * stride]) +
      6 * values[2 * stride]);
}

PlugSmoothness
plug_keys_judge (const double *values, guint n_frames, double step)
{
  guint n_samples = 0;
  guint n_cubic = 0;
  guint n_straight = 0;
  guint n_quiet = 0;
  guint n_level = 0;
  double total_bend = 0;
  double total_square = 0;

  for (gsize frame = 0; frame + 4 * STRIDE < n_frames; frame += STRIDE + 1) {
    const double *at = values + frame;
    double bend = fabs (at[0] - 2 * at[1] + at[2]);

    n_samples++;
    n_cubic += fourth_difference (at, STRIDE) < SMALL_DIFFERENCE * step;
    n_straight += bend < STRAIGHT * step;
    n_level += MIN (bend, fabs (at[1] - at[0])) < NOISE * step;
    total_bend += bend;
    total_square += bend * bend;
    n_quiet += fourth_difference (at, 1) < NOISE * step;
  }
  if (n_samples == 0)
    return PLUG_SMOOTH;

  gboolean is_straight =
      (total_bend > SPIKY * step * n_samples ? n_level : n_straight) >= MOSTLY * n_samples;
  gboolean has_corners = is_straight && total_square * n_samples > UNEVEN * total_bend * total_bend;

  if (!has_corners && MIN (n_cubic, n_quiet) >= NEARLY_ALWAYS * n_samples)
    return PLUG_VERY_SMOOTH;
  if (is_straight)
    return PLUG_STRAIGHT;
  return n_cubic >= MOSTLY * n_samples ? PLUG_SMOOTH : PLUG_ROUGH;
}

static PlugSpan
shortest_span (const Stretch *stretch)
{
  return (PlugSpan){ 1, (gint32) (plug_round (2 * stretch->targets[1]) - stretch->from), 0, 0 };
}

/* Follows the cone of slopes that pass near every target so far, until it closes. */
static PlugSpan
fit_line (const Stretch *stretch)
{
  double lowest = -INFINITY;
  double highest = INFINITY;
  PlugSpan span = shortest_span (stretch);

  for (guint i = 1; i <= stretch->n_frames; i++) {
    double elapsed = stretch->times[i] - stretch->times[0];
    double per_time = 1 / elapsed;
    double wanted = 2 * stretch->targets[i] - stretch->from;

    lowest = MAX (lowest, (wanted - 2 * ALLOWED_ERROR) * per_time);
    highest = MIN (highest, (wanted + 2 * ALLOWED_ERROR) * per_time);
    if (lowest > highest)
      break;

    double low = lowest * elapsed;
    double high = highest * elapsed;
    double rise = plug_round (CLAMP (wanted, low, high));

    rise += (rise < low) - (rise > high);
    if (rise >= low && rise <= high && (rise == wanted || !is_pinned (stretch, i)))
      span = (PlugSpan){ i, (gint32) rise, 0, 0 };
  }
  return span;
}

/* Least squares for the rise and both bends over @n_frames. FALSE if that strays too far. */
static gboolean
try_cubic (const Stretch *stretch, guint n_frames, PlugSpan *span)
{
  double per_time = 1 / (stretch->times[n_frames] - stretch->times[0]);
  guint stride = 1 + n_frames / N_SAMPLES;
  PlugAffine normal = { { { RIDGE, 0, 0 }, { 0, RIDGE, 0 }, { 0, 0, RIDGE } }, { 0, 0, 0 } };
  PlugVec moments = { 0, 0, 0 };

  /* The rise alone decides where the span ends. */
  if (is_pinned (stretch, n_frames)) {
    normal.axis[0].x = PIN_WEIGHT;
    moments.x = -stretch->from * PIN_WEIGHT;
  }
  for (gint i = (gint) n_frames; i > 0; i -= (gint) stride) {
    double at = (stretch->times[i] - stretch->times[0]) * per_time;
    PlugVec basis = { at / 2, at * (1 - at) * (1 - at), -at * at * (1 - at) };

    plug_affine_add_outer_product (&normal, basis, basis);
    moments =
        plug_vec_add (moments, plug_vec_scale (basis, stretch->targets[i] - stretch->from / 2));
  }

  PlugAffine inverse = plug_affine_invert (&normal);
  PlugVec fitted = plug_affine_turn (&inverse, moments);

  if (!(plug_vec_length (fitted) < LARGEST_NUMBER))
    return FALSE;

  PlugSpan tried = { n_frames, (gint32) plug_round (fitted.x), (gint32) plug_round (fitted.y),
    (gint32) plug_round (fitted.z) };

  for (guint i = n_frames; i > 0; i--) {
    double at = (stretch->times[i] - stretch->times[0]) * per_time;

    if (fabs (plug_span_evaluate (&tried, stretch->from, at) - stretch->targets[i]) > ALLOWED_ERROR)
      return FALSE;
  }
  *span = tried;
  return TRUE;
}

/* @guess is the length of the last span. */
static PlugSpan
fit_cubic (const Stretch *stretch, guint guess)
{
  PlugSpan span = shortest_span (stretch);
  guint too_long = stretch->n_frames + 1;

  guess = MAX (guess, LEAST_GUESS);
  while (span.n_frames + 1 + span.n_frames / stretch->search_parts < too_long ||
      (too_long > stretch->n_frames && span.n_frames < stretch->n_frames)) {
    guint length = CLAMP (guess, span.n_frames + 1, too_long - 1);

    if (!try_cubic (stretch, length, &span))
      too_long = length;
    guess = too_long > stretch->n_frames ? length + length / 2 : (span.n_frames + too_long) / 2;
  }
  return span;
}

/* How many of the @n_left frames come before a key is needed: up to the next 0 or, at the start of
 * a run of zeros, up to its last. */
static guint
count_to_pin (const Stretch *stretch, guint n_left)
{
  gboolean is_resting = is_pinned (stretch, 0) && is_pinned (stretch, 1);
  guint end = 1;

  while (end < n_left && (is_resting ? is_pinned (stretch, end + 1) : !is_pinned (stretch, end)))
    end++;
  return end;
}

gboolean
plug_keys_fit (PlugKeys *keys, const double *targets, const double *times, guint n_frames,
    guint64 budget, PlugEffort effort)
{
  Stretch stretch = { targets, times, 0, plug_round (2 * targets[0]),
    effort == PLUG_EFFORT_FAST ? FAST_SEARCH_PARTS : SEARCH_PARTS };
  PlugSpan span = { .n_frames = FIRST_GUESS };
  guint64 n_bits = 0;

  keys->first = (gint32) stretch.from;
  for (guint n_left = n_frames - 1; n_left > 0;) {
    if (stretch.n_frames == 0)
      stretch.n_frames = count_to_pin (&stretch, n_left);
    span = keys->has_tangents ? fit_cubic (&stretch, span.n_frames) : fit_line (&stretch);
    g_array_append_val (keys->spans, span);
    stretch.targets += span.n_frames;
    stretch.times += span.n_frames;
    stretch.n_frames -= span.n_frames;
    stretch.from += span.rise;
    n_left -= span.n_frames;

    /* Gives up if bits are being spent too fast. A rough start may be followed by a calm stretch,
     * so it may run ahead by a quarter of the budget. */
    n_bits += plug_log2 (span.n_frames) +
        (keys->has_tangents ? BITS_PER_CUBIC : BITS_PER_LINE + plug_log2 (ABS (span.rise) + 1));
    if (n_bits > budget || n_bits * n_frames > budget * (n_frames / 4 + n_frames - n_left))
      return FALSE;
  }
  return TRUE;
}

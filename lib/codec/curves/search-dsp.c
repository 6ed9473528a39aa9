#include "codec/curves/search-dsp.h"

#include "base/lanes.h"
#include "codec/curves/rotation-dsp.h"

typedef Floats Real;
#include "codec/curves/lane-space.h"

/* A penalty is the squared distance from the target in steps, with the following changes. */

/* Where no child inherits the error, it matters only as noise in the channels. */
#define LEAF_WEIGHT 0.5F
/* A child's origin that is off by the fraction f of its limit adds these times f^2 and f^4. Near
 * the limit, it leaves the child little room for its own error. */
#define CHILD_WEIGHT 0.3F
#define CHILD_LIMIT_WEIGHT 1.5F
/* What is added for being out of bounds, and for each bit. */
#define REFUSAL 1000.0F
#define BIT_WEIGHT 0.14F

/* Errors are found by small-angle approximations, so this much of each squared limit is used. */
#define MARGIN 0.99F

/* An error e is taken to cost 3 log2 (1 + SHARPNESS (e / s)^2) bits, as in Student's t. The size s
 * is LEAST_SIZE plus a running mean, in which each frame has the weight SIZE_RATE. */
#define SHARPNESS 0.6F
#define LEAST_SIZE 0.15F
#define SIZE_RATE 0.1F

enum {
  A,
  B,
  TWIST
};

static const float second_row[PLUG_N_CANDIDATES] = { 0, 0, 0, 0, 1, 1, 1, 1 };
static const float second_point[PLUG_N_CANDIDATES] = { 0, 0, 1, 1, 0, 0, 1, 1 };

PLUG_ALWAYS_INLINE Floats
load (PlugRows rows, guint row, gsize frame)
{
  return floats_load (plug_row (rows, row) + frame);
}

/* The first swing of a candidate. In an odd row it is half a step to the side of the target. */
PLUG_ALWAYS_INLINE Floats
find_point (Floats row, Floats point, Floats target, Floats is_base_odd)
{
  return point +
      floats_abs (row - is_base_odd) *
      floats_select (target < 0.5F, floats_all (-0.5F), floats_all (0.5F));
}

/* A probe in single precision. */
typedef struct {
  struct {
    float x, y, z;
  } centre;
  float radius;
  float per_squared_limit;
  gboolean is_child;
} Probe;

/* The largest squared error over its squared limit: of all the probes, and of children. */
typedef struct {
  Floats worst;
  Floats child;
} Errors;

/* For both twists of a point. The node is turned by @turn from its target, or by a step more. */
PLUG_ALWAYS_INLINE void
measure (const PlugSearch *search, const Probe *probes, gsize frame, Vec turn, Errors errors[2])
{
  Floats squared_scale = load (search->misses, 3 * search->probes.n_probes, frame);

  errors[0] = errors[1] = (Errors){ floats_all (0), floats_all (0) };
  for (guint i = 0; i < search->probes.n_probes; i++) {
    const Probe *probe = &probes[i];
    Vec error = vec_add (vec_cross (turn, VEC_ALL (probe->centre)),
        (Vec){ load (search->misses, 3 * i, frame), load (search->misses, 3 * i + 1, frame),
            load (search->misses, 3 * i + 2, frame) });
    Floats factor = squared_scale * probe->per_squared_limit;
    Vec turned = turn;

    for (guint twist = 0; twist < 2; twist++) {
      Floats squared = vec_dot (error, error);

      if (probe->radius > 0) {
        squared = floats_sqrt (squared) + floats_sqrt (vec_dot (turned, turned)) * probe->radius;
        squared *= squared;
      }
      errors[twist].worst = floats_max (squared * factor, errors[twist].worst);
      if (probe->is_child)
        errors[twist].child = floats_max (squared * factor, errors[twist].child);
      turned.x += search->steps[TWIST];
      error.y -= search->steps[TWIST] * probe->centre.z;
      error.z += search->steps[TWIST] * probe->centre.y;
    }
  }
}

/* Returns a bit for each frame that is refused. */
PLUG_ALWAYS_INLINE guint
assess_frames (const PlugSearch *search, const Probe *probes, float weight, gsize frame)
{
  const PlugRows rows = search->rows;
  const PlugRows slopes = search->slopes;
  const float *steps = search->steps;
  Vec target = { load (rows, PLUG_SEARCH_TARGETS + A, frame),
    load (rows, PLUG_SEARCH_TARGETS + B, frame), load (rows, PLUG_SEARCH_TARGETS + TWIST, frame) };
  Floats least = floats_all (INFINITY);
  Vec best = { 0 };

  for (guint i = 0; i < PLUG_N_CANDIDATES; i += 2) {
    Floats b = floats_all (second_row[i]);
    Floats a = find_point (
        b, floats_all (second_point[i]), target.x, load (rows, PLUG_SEARCH_IS_ODD, frame));
    Floats da = (a - target.x) * steps[A];
    Floats db = (b - target.y) * steps[B];
    Vec turn = { da * load (slopes, PLUG_SLOPE_XA, frame) +
          db * load (slopes, PLUG_SLOPE_XB, frame),
      da * load (slopes, PLUG_SLOPE_YA, frame) + db * load (slopes, PLUG_SLOPE_YB, frame),
      da * load (slopes, PLUG_SLOPE_ZA, frame) + db * load (slopes, PLUG_SLOPE_ZB, frame) };
    /* The swing also turns the node a little about the bone, which the twist can undo. */
    Floats aim = target.z - turn.x * (1 / steps[TWIST]);
    Floats twist = floats_round (aim - 0.5F);
    Floats swing_distance = (turn.y * turn.y + turn.z * turn.z) * (1 / (steps[A] * steps[A]));
    Errors errors[2];

    turn.x = (twist - aim) * steps[TWIST];
    measure (search, probes, frame, turn, errors);
    for (guint j = 0; j < 2; j++, twist += 1) {
      Floats penalty = (swing_distance + (twist - aim) * (twist - aim)) * weight +
          errors[j].child * (CHILD_WEIGHT + CHILD_LIMIT_WEIGHT * errors[j].child);

      /* Of those out of bounds, the nearest is the easiest to patch. */
      penalty = floats_select (errors[j].worst <= MARGIN, penalty,
          floats_min (errors[j].worst, floats_all (REFUSAL)) * REFUSAL);
      floats_store (plug_row (rows, PLUG_SEARCH_PENALTIES + i + j) + frame, penalty);
      floats_store (plug_row (rows, PLUG_SEARCH_TWISTS + i + j) + frame, twist);

      Ints is_better = penalty < least;

      least = floats_min (penalty, least);
      best = (Vec){ floats_select (is_better, a, best.x), floats_select (is_better, b, best.y),
        floats_select (is_better, twist, best.z) };
    }
  }
  floats_store (plug_row (rows, PLUG_SEARCH_CHOSEN + A) + frame, best.x);
  floats_store (plug_row (rows, PLUG_SEARCH_CHOSEN + B) + frame, best.y);
  floats_store (plug_row (rows, PLUG_SEARCH_CHOSEN + TWIST) + frame, best.z);
  return floats_mask_bits (least >= MARGIN * REFUSAL);
}

static guint
assess (const PlugSearch *search, gsize stride)
{
  Probe probes[PLUG_MAX_PROBES];
  float weight = LEAF_WEIGHT;
  guint n_refused = 0;

  for (guint i = 0; i < search->probes.n_probes; i++) {
    const PlugProbe *probe = &search->probes.probes[i];

    /* Only the origin of a child has a target below its limit. */
    probes[i] =
        (Probe){ { (float) probe->centre.x, (float) probe->centre.y, (float) probe->centre.z },
          (float) probe->radius, (float) (1 / (probe->limit * probe->limit)),
          probe->target < probe->limit };
    weight = probes[i].is_child ? 1 : weight;
  }
  for (gsize first = 0; first < search->n_frames; first += stride * PLUG_MAX_LANES) {
    guint refused = 0;

    for (guint at = 0; at < PLUG_MAX_LANES; at += N_FLOATS)
      refused |= assess_frames (search, probes, weight, first + at) << at;
    n_refused += (guint) __builtin_popcount (
        refused & ((1u << MIN (search->n_frames - first, PLUG_MAX_LANES)) - 1));
  }
  return n_refused;
}

/* What a decoder will know of a channel, roughly. */
typedef struct {
  float taps[PLUG_N_TAPS];
  float changes[PLUG_N_TAPS];
  float size;
} Follower;

PLUG_ALWAYS_INLINE float
predict (const Follower *follower, float pull)
{
  for (guint i = PLUG_N_TAPS; i-- > 0;)
    pull += follower->taps[i] * follower->changes[i];
  return pull;
}

PLUG_ALWAYS_INLINE void
follow (Follower *follower, float change, float error)
{
  for (guint i = PLUG_N_TAPS - 1; i > 0; i--)
    follower->changes[i] = follower->changes[i - 1];
  follower->changes[0] = change;
  /* One jump says little about the frames after it. */
  follower->size += (MIN (fabsf (error), 4 * follower->size + 1) - follower->size) * SIZE_RATE;
}

/* A float's bits rise with it, as its logarithm does to within a tenth. */
PLUG_ALWAYS_INLINE Ints
to_bits (Floats positive)
{
  Ints bits;

  memcpy (&bits, &positive, sizeof bits);
  return bits & G_MAXINT32;
}

PLUG_ALWAYS_INLINE Ints
ints_min (Ints a, Ints b)
{
  return (Ints) BY_TARGET (
      MIN (a, b), _mm256_min_epi32 ((__m256i) a, (__m256i) b), vminq_s32 (a, b));
}

PLUG_ALWAYS_INLINE gint32
least_lane (Ints lanes)
{
#if N_FLOATS == 8
  lanes = ints_min (lanes, __builtin_shufflevector (lanes, lanes, 4, 5, 6, 7, 0, 1, 2, 3));
  lanes = ints_min (lanes, __builtin_shufflevector (lanes, lanes, 2, 3, 0, 1, 6, 7, 4, 5));
  return ints_min (lanes, __builtin_shufflevector (lanes, lanes, 1, 0, 3, 2, 5, 4, 7, 6))[0];
#else
  return BY_TARGET (lanes, , vminvq_s32 (lanes));
#endif
}

/* Whether the target has not moved, and the candidate of the frame before is still within the
 * limits. A joint that is still should not wander among its candidates. */
PLUG_ALWAYS_INLINE gboolean
may_stay (PlugRows rows, gsize frame, guint candidate)
{
  for (guint c = 0; c < 3; c++) {
    const float *target = plug_row (rows, PLUG_SEARCH_TARGETS + c) + frame;

    if (target[0] != target[-1] || plug_row (rows, PLUG_SEARCH_BASE_CHANGES + c)[frame] != 0)
      return FALSE;
  }
  return plug_row (rows, PLUG_SEARCH_PENALTIES + candidate)[frame] < MARGIN * REFUSAL;
}

/* Here the lanes are candidates, since each frame depends on the one before. */
static void
lean (const PlugSearch *search, const PlugPredictor predictors[3])
{
  static const gint32 indices[PLUG_N_CANDIDATES] = { 0, 1, 2, 3, 4, 5, 6, 7 };
  const PlugRows rows = search->rows;
  const float a_by_b = (float) predictors[A].joint_terms[0] / PLUG_WEIGHT_ONE;
  const float twist_by_a = (float) predictors[TWIST].joint_terms[0] / PLUG_WEIGHT_ONE;
  const float twist_by_b = (float) predictors[TWIST].joint_terms[1] / PLUG_WEIGHT_ONE;
  Follower followers[3];
  float last[3];
  guint best = 0;

  for (guint c = 0; c < 3; c++) {
    followers[c] = (Follower){ .size = 1 };
    for (guint i = 0; i < PLUG_N_TAPS; i++)
      followers[c].taps[i] = (float) predictors[c].taps[i] / PLUG_WEIGHT_ONE;
    last[c] = plug_row (rows, PLUG_SEARCH_CHOSEN + c)[0];
  }
  for (gsize frame = 1; frame < search->n_frames; frame++) {
    float starts[3], guesses[3], spreads[3];
    float values[3][PLUG_N_CANDIDATES], errors[3][PLUG_N_CANDIDATES];
    Ints least = ints_all (G_MAXINT32);

    for (guint c = 0; c < 3; c++) {
      float size = followers[c].size + LEAST_SIZE;

      starts[c] = plug_row (rows, PLUG_SEARCH_BASE_CHANGES + c)[frame] - last[c];
      guesses[c] = predict (&followers[c], plug_row (rows, PLUG_SEARCH_PULLS + c)[frame]);
      spreads[c] = SHARPNESS / (size * size);
    }
    for (guint at = 0; at < PLUG_N_CANDIDATES; at += N_FLOATS) {
      Floats b = floats_load (second_row + at);
      Floats a = find_point (b, floats_load (second_point + at),
          floats_all (plug_row (rows, PLUG_SEARCH_TARGETS + A)[frame]),
          floats_all (plug_row (rows, PLUG_SEARCH_IS_ODD)[frame]));
      Floats twist = floats_gather (plug_row (rows, PLUG_SEARCH_TWISTS + at) + frame, rows.length);
      const Floats offsets[3] = { a, b, twist };
      const Floats misses[3] = { a + starts[A] - (b + starts[B]) * a_by_b - guesses[A],
        b + starts[B] - guesses[B],
        twist + starts[TWIST] - (a + starts[A]) * twist_by_a - (b + starts[B]) * twist_by_b -
            guesses[TWIST] };
      Floats odds = floats_all (1);

      for (guint c = 0; c < 3; c++) {
        odds *= 1 + misses[c] * misses[c] * spreads[c];
        floats_store (values[c] + at, offsets[c]);
        floats_store (errors[c] + at, misses[c]);
      }

      Floats penalty =
          LANES_CONVERT (Floats, to_bits (odds) - (127 << 23)) * (BIT_WEIGHT * 3 / (1 << 23)) +
          floats_gather (plug_row (rows, PLUG_SEARCH_PENALTIES + at) + frame, rows.length);

      /* The lowest bits say which candidate it is. */
      least = ints_min (least, (to_bits (penalty) & -PLUG_N_CANDIDATES) | ints_load (indices + at));
    }

    if (frame == 1 || !may_stay (rows, frame, best))
      best = (guint) least_lane (least) % PLUG_N_CANDIDATES;
    for (guint c = 0; c < 3; c++) {
      plug_row (rows, PLUG_SEARCH_CHOSEN + c)[frame] = last[c] = values[c][best];
      follow (&followers[c], starts[c] + last[c], errors[c][best]);
    }
  }
}

const PlugSearchDsp PLUG_DSP (plug_search_dsp) = { assess, lean };

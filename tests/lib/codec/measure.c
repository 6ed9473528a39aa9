#include "measure.h"

#include <math.h>

typedef struct {
  double cells[3][4];
} Matrix;

typedef enum {
  UNSEEN,
  BEING_PLACED,
  PLACED,
} State;

static const float *
value_of (const PlugHeader *header, const float *frame, int property, const float *otherwise)
{
  return property != PLUG_NONE ? frame + header->properties[property].offset : otherwise;
}

static Matrix
local_matrix (const PlugHeader *header, const float *frame, const PlugNode *node)
{
  const float *t = value_of (header, frame, node->translation, node->rest.translation);
  const float *r = value_of (header, frame, node->rotation, node->rest.rotation);
  const float *s = value_of (header, frame, node->scale, node->rest.scale);
  double q[4] = { r[0], r[1], r[2], r[3] };
  double norm = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
  Matrix matrix = { { { 0 } } };

  for (guint row = 0; row < 3; row++) {
    for (guint column = 0; column < 3; column++) {
      double skew = (row + 1) % 3 == column ? -q[(row + 2) % 3] : q[(row + 1) % 3];
      double cell = row == column ? 2 * (q[3] * q[3] + q[row] * q[row]) - norm
                                  : 2 * (q[row] * q[column] + q[3] * skew);

      cell = isfinite (norm) && norm > 0 ? cell / norm : row == column;
      matrix.cells[row][column] = cell * (isfinite (s[column]) ? s[column] : 1);
    }
    matrix.cells[row][3] = isfinite (t[row]) ? t[row] : 0;
  }
  return matrix;
}

static int
parent_of (const PlugHeader *header, const float *frame, int node)
{
  float at_rest = (float) header->nodes[node].parent;
  float parent = *value_of (header, frame, header->nodes[node].moving_parent, &at_rest);

  return parent >= 0 && parent < (float) header->n_nodes ? (int) parent : -1;
}

static Matrix
multiply (const Matrix *a, const Matrix *b)
{
  Matrix product;

  for (guint cell = 0; cell < 12; cell++) {
    const double *row = a->cells[cell / 4];
    guint column = cell % 4;

    product.cells[cell / 4][column] = row[0] * b->cells[0][column] + row[1] * b->cells[1][column] +
        row[2] * b->cells[2][column] + (column == 3 ? row[3] : 0);
  }
  return product;
}

/* Moving parents can form a cycle. The node that would close it becomes a root. */
static void
place_node (const PlugHeader *header, const float *frame, int node, State *states, Matrix *world)
{
  int parent = parent_of (header, frame, node);

  if (states[node] != UNSEEN)
    return;
  states[node] = BEING_PLACED;
  world[node] = local_matrix (header, frame, &header->nodes[node]);
  if (parent >= 0 && states[parent] != BEING_PLACED) {
    place_node (header, frame, parent, states, world);
    world[node] = multiply (&world[parent], &world[node]);
  }
  states[node] = PLACED;
}

static Matrix *
world_matrices (const PlugHeader *header, const float *frame)
{
  g_autofree State *states = g_new0 (State, header->n_nodes + 1);
  Matrix *world = g_new0 (Matrix, header->n_nodes + 1);

  for (int i = 0; i < (int) header->n_nodes; i++)
    place_node (header, frame, i, states, world);
  return world;
}

/* A point moves out with a node that is scaled up, but not in with one that is scaled down. */
static double
point_along (const Matrix *matrix, guint axis)
{
  double scale =
      hypot (hypot (matrix->cells[0][axis], matrix->cells[1][axis]), matrix->cells[2][axis]);

  return scale > 0 && scale < 1 ? 0.03 / scale : 0.03;
}

double
measure_distance (const PlugHeader *header, const float *original, const float *decoded)
{
  g_autofree Matrix *a = world_matrices (header, original);
  g_autofree Matrix *b = world_matrices (header, decoded);
  double worst = 0;

  for (guint node = 0; node < header->n_nodes; node++) {
    for (guint point = 0; point < 4; point++) {
      double along = point < 3 ? point_along (&a[node], point) : 0;
      double squared = 0;

      for (guint row = 0; row < 3; row++) {
        double error = a[node].cells[row][3] - b[node].cells[row][3];

        if (point < 3)
          error += along * (a[node].cells[row][point] - b[node].cells[row][point]);
        squared += error * error;
      }
      worst = isnan (squared) ? INFINITY : MAX (worst, sqrt (squared));
    }
  }
  return worst;
}

double
measure_values (const PlugHeader *header, const float *original, const float *decoded)
{
  double worst = 0;

  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    for (guint j = 0; j < plug_kind_width (property->kind); j++) {
      double in = original[property->offset + j];
      double out = decoded[property->offset + j];

      if (in == out || (isnan (in) && isnan (out)))
        continue;
      if (property->kind == PLUG_KIND_DISCRETE || !isfinite (in - out))
        return INFINITY;
      if (property->kind == PLUG_KIND_SCALAR)
        worst = fmax (worst, fabs (in - out));
    }
  }
  return worst;
}

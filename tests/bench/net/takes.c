#include "takes.h"

#include "formats/bvh/bvh.h"
#include "formats/csv/csv.h"
#include "model/select.h"
#include "rig/face.h"

#include <math.h>
#include <string.h>

#define SECOND G_GUINT64_CONSTANT (1000000000)
#define CMU_UNIT 0.056444
#define N_SHAPES 10

#define MAIN_BONES \
  "Hips,LowerBack,Spine,Spine1,Neck,Neck1,Head,*Shoulder,*Arm,LeftHand,RightHand,*Leg,*Foot"

typedef struct {
  Take *take;
  guint stride; /* one frame in this many is kept */
  guint n_read;
} Loader;

void
take_free (Take *take)
{
  g_clear_pointer (&take->header, plug_header_unref);
  g_clear_pointer (&take->clip, plug_clip_free);
  g_free (take);
}

static void
add_frame (Take *take, const float *values)
{
  plug_clip_add_frame (take->clip, take->clip->n_frames * SECOND / TAKE_RATE, 0, values);
}

static void
on_header (gpointer user_data, guint number, PlugHeader *header)
{
  Loader *loader = user_data;
  Take *take = loader->take;

  loader->stride = MAX (header->rate_n / header->rate_d / TAKE_RATE, 1);
  take->header = plug_header_copy (header);
  plug_header_set_rate (take->header, TAKE_RATE, 1);
  plug_header_seal (take->header, NULL);
  take->clip = plug_clip_new (header->n_values);
}

static void
on_frame (gpointer user_data, guint number, guint64 time, guint64 duration, const float *values)
{
  Loader *loader = user_data;

  if (values != NULL && loader->n_read++ % loader->stride == 0)
    add_frame (loader->take, values);
}

static void
on_remark (gpointer user_data, const char *message)
{
  g_debug ("%s", message);
}

Take *
take_load (const char *path, GError **error)
{
  static const PlugReaderOutput output = { on_header, on_frame, on_remark, on_remark };
  g_autoptr (PlugReader) reader = g_str_has_suffix (path, ".bvh")
      ? plug_bvh_reader_new (&(PlugBvhOptions){ .unit = CMU_UNIT })
      : plug_csv_reader_new (&(PlugCsvReadOptions){ .input_rate = { 0, 1 } });
  g_autoptr (Take) take = g_new0 (Take, 1);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *text = NULL;
  Loader loader = { take, 1, 0 };
  gsize size;

  plug_reader_start (reader, g_strdelimit (name, ".", '\0'), &output, &loader);
  if (!g_file_get_contents (path, &text, &size, error) ||
      !plug_reader_push (reader, text, size, error) || !plug_reader_finish (reader, error))
    return NULL;
  return g_steal_pointer (&take);
}

static void
find_busiest_shapes (const PlugClip *face, guint *shapes)
{
  double travel[PLUG_FACE_N_WEIGHTS] = { 0 };

  for (guint i = 1; i < face->n_frames; i++) {
    for (guint j = 0; j < PLUG_FACE_N_WEIGHTS; j++)
      travel[j] += fabsf (plug_clip_frame (face, i)[j] - plug_clip_frame (face, i - 1)[j]);
  }
  for (guint i = 0; i < N_SHAPES; i++) {
    shapes[i] = 0;
    for (guint j = 1; j < PLUG_FACE_N_WEIGHTS; j++) {
      if (travel[j] > travel[shapes[i]])
        shapes[i] = j;
    }
    travel[shapes[i]] = -1;
  }
}

Take *
take_make_avatar (const Take *body, const Take *face, GError **error)
{
  g_autoptr (PlugMatch) match = plug_match_parse (body->header, MAIN_BONES, NULL, TRUE, error);
  g_autoptr (PlugSelection) selection = match != NULL ? plug_selection_new (match, error) : NULL;
  guint shapes[N_SHAPES];

  if (selection == NULL)
    return NULL;

  Take *take = g_new (Take, 1);

  find_busiest_shapes (face->clip, shapes);
  take->header = plug_header_copy (plug_selection_get_header (selection));
  for (guint i = 0; i < N_SHAPES; i++)
    plug_header_add_property_like (take->header, &face->header->properties[shapes[i]], PLUG_NONE);
  plug_header_seal (take->header, NULL);
  take->clip = plug_clip_new (take->header->n_values);

  g_autofree float *frame = g_new (float, take->header->n_values);
  float *weights = frame + take->header->n_values - N_SHAPES;

  for (guint i = 0; i < body->clip->n_frames; i++) {
    plug_selection_apply (selection, plug_clip_frame (body->clip, i), frame);
    for (guint j = 0; j < N_SHAPES; j++)
      weights[j] = plug_clip_frame (face->clip, i % face->clip->n_frames)[shapes[j]];
    add_frame (take, frame);
  }
  return take;
}

/* The items of PLUME's Frames, as far as they concern motion. proto/plume.proto describes them. */
#pragma once

#include "model/space.h"
#include "plm/fields.h"

#include <plug/header.h>

#define PLUG_UNITY_FRAME_URL "fr.liris.plume/plume.sample.unity.Frame"

/* Blend shapes have only an index. Their properties are named this and the index. */
#define PLUG_UNITY_SHAPE_PREFIX "shape"

/* Header metadata of a scene in which a loss has left objects untracked. No item says so. */
#define PLUG_UNITY_UNTRACKED_KEY "plume.untracked"

/* Field numbers, each with its message. */
enum {
  PLUG_UNITY_FRAME_NUMBER = 1, /* Frame */
  PLUG_UNITY_FRAME_ITEM = 2,
  PLUG_UNITY_FRAME_REPEATS_STATE = 1000,
  PLUG_UNITY_ANY_URL = 1, /* Any */
  PLUG_UNITY_ANY_VALUE = 2,
  PLUG_UNITY_SUBJECT = 1,     /* every item: the object or component that it is about */
  PLUG_UNITY_OBJECT_NAME = 2, /* GameObjectUpdate */
  PLUG_UNITY_OBJECT_ACTIVE = 3,
  PLUG_UNITY_PARENT = 2, /* TransformUpdate */
  PLUG_UNITY_POSITION = 4,
  PLUG_UNITY_ROTATION = 5,
  PLUG_UNITY_SCALE = 6,
  PLUG_UNITY_GUID = 1,             /* every identifier */
  PLUG_UNITY_COMPONENT_OBJECT = 2, /* ComponentIdentifier */
  PLUG_UNITY_OBJECT_TRANSFORM = 2, /* GameObjectIdentifier */
  PLUG_UNITY_OBJECT_SCENE = 3,
  PLUG_UNITY_SCENE_NAME = 2,     /* SceneIdentifier */
  PLUG_UNITY_PACKED_WEIGHTS = 2, /* SkinnedMeshRendererBlendShapeUpdate */
  PLUG_UNITY_WEIGHT_LIST = 5,    /* SkinnedMeshRendererUpdate */
  PLUG_UNITY_LIST_WEIGHT = 1,    /* that list */
  PLUG_UNITY_WEIGHT_INDEX = 1,   /* a weight in it */
  PLUG_UNITY_WEIGHT_VALUE = 2,
};

/* The field numbers of a `plug.SceneFrame`, and the steps in it. */
enum {
  PLUG_SCENE_FRAME_REST = 1,
  PLUG_SCENE_FRAME_STEPS,
  PLUG_SCENE_FRAME_ITEMS,
  PLUG_SCENE_FRAME_FIRST_TEMPLATE,
  PLUG_SCENE_FRAME_TYPE_URL,
  PLUG_SCENE_FRAME_IS_FIRST,
  PLUG_SCENE_FRAME_OVERRULED,
  PLUG_SCENE_FRAME_IS_FIRST_EDITED,
};
enum {
  PLUG_OVERRULED_PLACE = 1,
  PLUG_OVERRULED_ITEM
};
enum {
  PLUG_STEP_ITEM,
  PLUG_STEP_NEW_TEMPLATE,
  PLUG_STEP_KNOWN_TEMPLATE
};

typedef enum {
  PLUG_UNITY_OTHER,
  PLUG_UNITY_OBJECT_CREATE,
  PLUG_UNITY_OBJECT_UPDATE,
  PLUG_UNITY_OBJECT_DESTROY,
  PLUG_UNITY_TRANSFORM_CREATE,
  PLUG_UNITY_TRANSFORM_UPDATE,
  PLUG_UNITY_TRANSFORM_DESTROY,
  PLUG_UNITY_SHAPE_LIST,    /* SkinnedMeshRendererUpdate */
  PLUG_UNITY_PACKED_SHAPES, /* SkinnedMeshRendererBlendShapeUpdate */
} PlugUnityKind;

/* 32 lower-case hexadecimal digits. */
typedef char PlugUnityGuid[33];

PlugUnityKind plug_unity_kind (PlugCursor url);

/* FALSE if @text is empty or all zeros. Text that is no GUID is hashed to one. */
gboolean plug_unity_parse_guid (PlugCursor text, PlugUnityGuid guid);

/* The transform that an item of @kind is about, or that of the object whose component it is
 * about. FALSE if it names none. */
gboolean plug_unity_find_transform (PlugUnityKind kind, PlugCursor item, PlugUnityGuid guid);

/* Whether a transform update sets the parent. If so, @guid becomes that, or empty for none. */
gboolean plug_unity_find_parent (PlugCursor update, PlugUnityGuid guid);

/* Where a pose field's values are in @local. */
static inline float *
plug_unity_pose_part (PlugTransform *local, guint number)
{
  if (number == PLUG_UNITY_POSITION)
    return local->translation;
  return number == PLUG_UNITY_ROTATION ? local->rotation : local->scale;
}

static inline PlugKind
plug_unity_pose_kind (guint number)
{
  return (PlugKind) (PLUG_KIND_TRANSLATION + number - PLUG_UNITY_POSITION);
}

static inline guint
plug_unity_pose_width (guint number)
{
  return number == PLUG_UNITY_ROTATION ? 4 : 3;
}

static inline gboolean
plug_unity_is_pose (const PlugField *field)
{
  return field->number >= PLUG_UNITY_POSITION && field->number <= PLUG_UNITY_SCALE &&
      field->type == PLUG_WIRE_BYTES;
}

/* Steps over component @index of a vector and gives its bytes, unless it is left out as 0. */
static inline const guint8 *
plug_unity_next_component (PlugCursor *vector, guint index)
{
  if (plug_cursor_left (vector) < 5 || *vector->at != ((index + 1) << 3 | PLUG_WIRE_FIXED32))
    return NULL;
  vector->at += 5;
  return vector->at - 4;
}

/* Whether @vector, the content of the pose field @number, is a plain vector or quaternion. Every
 * protobuf writer gives the components in order, so any other form is refused. */
static inline gboolean
plug_unity_check_pose (guint number, PlugCursor vector)
{
  guint width = plug_unity_pose_width (number);

  /* With no component left out, no check has to wait for the one before. */
  if (plug_cursor_left (&vector) == 5 * width) {
    guint difference = 0;

    for (guint i = 0; i < width; i++)
      difference |= vector.at[5 * i] ^ ((i + 1) << 3 | PLUG_WIRE_FIXED32);
    return difference == 0;
  }
  for (guint i = 0; i < width; i++)
    plug_unity_next_component (&vector, i);
  return vector.at == vector.end;
}

/* These two convert between Unity's space and Plug's. The first writes a part of @local from such a
 * @vector. */
static inline void
plug_unity_read_pose (guint number, PlugCursor vector, PlugTransform *local)
{
  float *part = plug_unity_pose_part (local, number);
  gboolean is_full = plug_cursor_left (&vector) == 5 * plug_unity_pose_width (number);
  float values[4] = { 0 };

  for (guint i = 0; i < plug_unity_pose_width (number); i++) {
    const guint8 *bytes = is_full ? vector.at + 5 * i + 1 : plug_unity_next_component (&vector, i);

    if (bytes != NULL)
      memcpy (&values[i], bytes, sizeof (float));
  }
  plug_mirror_x (plug_unity_pose_kind (number), values);
  /* One at a time, so that the values stay in registers. */
  for (guint i = 0; i < plug_unity_pose_width (number); i++)
    part[i] = values[i];
}

void plug_unity_put_pose (GByteArray *out, guint number, PlugTransform local);

typedef float (*PlugUnityWeightFunc) (guint index, float weight, gpointer user_data);

/* Appends @item, of one of the two kinds with blend shapes, with each weight put through @func. */
void plug_unity_map_weights (PlugUnityKind kind, PlugCursor item, PlugUnityWeightFunc func,
    gpointer user_data, GByteArray *out);

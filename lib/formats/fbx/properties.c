#include "formats/fbx/properties.h"

#include "base/error.h"

#include <math.h>

#define OLDEST_VERSION 7000
#define MAX_VALUE 1e15
#define N_ROTATION_ORDERS 6

/* Units of time in a second. Files since 2019 may choose the second kind. */
#define TICKS 46186158000.0
#define NEW_TICKS 141120000.0

const char *const plug_fbx_part_names[PLUG_FBX_N_PARTS] = { "Lcl Translation", "Lcl Rotation",
  "Lcl Scaling", "PreRotation", "PostRotation", "RotationOffset", "RotationPivot", "ScalingOffset",
  "ScalingPivot" };

/* By TimeMode. Where there is 0, CustomFrameRate has the rate. */
static const double rates[] = { -1, 120, 100, 60, 50, 48, 30, 30, 29.97, 29.97, 25, 24, 1000,
  23.976, 0, 96, 72, 59.94, 119.88 };

const PlugFbxRecord *
plug_fbx_find_property (const PlugFbxTree *tree, const PlugFbxRecord *object, const char *name)
{
  const PlugFbxRecord *properties = plug_fbx_find (object, "Properties70");

  PLUG_FBX_FOR_CHILDREN (property, properties) {
    if (plug_fbx_has_text (tree, property, 0, name))
      return property;
  }
  return NULL;
}

double
plug_fbx_get_property (
    const PlugFbxTree *tree, const PlugFbxRecord *object, const char *name, double fallback)
{
  return plug_fbx_get_number (
      tree, plug_fbx_find_property (tree, object, name), PLUG_FBX_FIRST_VALUE, fallback);
}

gboolean
plug_fbx_read_node (
    const PlugFbxTree *tree, const PlugFbxRecord *object, PlugFbxNode *node, GError **error)
{
  double order = plug_fbx_get_property (tree, object, "RotationOrder", node->rotation_order);
  double inherit = plug_fbx_get_property (tree, object, "InheritType", node->inherit);

  /* One more order, "spheric XYZ", differs from XYZ only between keys. */
  if (!(order >= 0 && order <= N_ROTATION_ORDERS && inherit >= 0 &&
          inherit <= PLUG_FBX_INHERIT_NO_SCALE))
    return plug_fail (error, PLUG_ERROR_INVALID, "its RotationOrder or InheritType is unknown");
  node->rotation_order = (int) order % N_ROTATION_ORDERS;
  node->inherit = (PlugFbxInherit) inherit;
  node->is_rotation_active =
      plug_fbx_get_property (tree, object, "RotationActive", node->is_rotation_active) != 0;

  for (guint part = 0; part < PLUG_FBX_N_PARTS; part++) {
    const PlugFbxRecord *property =
        plug_fbx_find_property (tree, object, plug_fbx_part_names[part]);

    for (guint axis = 0; property != NULL && axis < 3; axis++) {
      node->parts[part][axis] =
          plug_fbx_get_number (tree, property, PLUG_FBX_FIRST_VALUE + axis, NAN);
      if (!(fabs (node->parts[part][axis]) < MAX_VALUE))
        return plug_fail (error, PLUG_ERROR_INVALID, "its %s is too large, or not three numbers",
            plug_fbx_part_names[part]);
    }
  }
  return TRUE;
}

const PlugFbxRecord *
plug_fbx_find_template (const PlugFbxTree *tree, const char *type)
{
  const PlugFbxRecord *definitions = plug_fbx_find (plug_fbx_tree_get_root (tree), "Definitions");

  PLUG_FBX_FOR_CHILDREN (definition, definitions) {
    if (plug_fbx_has_text (tree, definition, 0, type))
      return plug_fbx_find (definition, "PropertyTemplate");
  }
  return NULL;
}

static gboolean
read_axes (
    const PlugFbxTree *tree, const PlugFbxRecord *settings, PlugFbxSettings *result, GError **error)
{
  static const char *const names[3][2] = { { "CoordAxis", "CoordAxisSign" },
    { "UpAxis", "UpAxisSign" }, { "FrontAxis", "FrontAxisSign" } };
  guint seen = 0;

  for (guint i = 0; i < 3; i++) {
    double axis = plug_fbx_get_property (tree, settings, names[i][0], i);

    result->axes[i] = axis >= 0 && axis < 3 ? (guint) axis : 3;
    result->signs[i] = plug_fbx_get_property (tree, settings, names[i][1], 1) < 0 ? -1 : 1;
    seen |= 1U << result->axes[i];
  }
  return seen == 7 ||
      plug_fail (error, PLUG_ERROR_INVALID,
          "its CoordAxis, UpAxis and FrontAxis are not three different axes");
}

static PlugRate
read_rate (const PlugFbxTree *tree, const PlugFbxRecord *settings)
{
  const guint n_modes = G_N_ELEMENTS (rates);
  double mode = plug_fbx_get_property (tree, settings, "TimeMode", 0);
  double hertz = rates[mode >= 0 && mode < n_modes ? (guint) mode : 0];
  PlugRate rate = { 0, 1 };

  if (hertz == 0)
    hertz = plug_fbx_get_property (tree, settings, "CustomFrameRate", 0);
  if (hertz >= 1 && hertz <= 1000 && !plug_rate_from_ntsc (hertz, &rate)) {
    guint millihertz = (guint) round (1000 * hertz);
    guint common = (guint) plug_gcd (millihertz, 1000);

    rate = (PlugRate){ millihertz / common, 1000 / common };
  }
  return rate;
}

gboolean
plug_fbx_read_settings (const PlugFbxTree *tree, PlugFbxSettings *result, GError **error)
{
  const PlugFbxRecord *root = plug_fbx_tree_get_root (tree);
  const PlugFbxRecord *header = plug_fbx_find (root, "FBXHeaderExtension");
  const PlugFbxRecord *settings = plug_fbx_find (root, "GlobalSettings");
  const PlugFbxRecord *clock = plug_fbx_find (plug_fbx_find (header, "OtherFlags"), "TCDefinition");
  double version =
      plug_fbx_get_number (tree, plug_fbx_find (header, "FBXVersion"), 0, tree->version);

  if (!(version > 0))
    return plug_fail (error, PLUG_ERROR_INVALID, "it has no FBXVersion, so it is not FBX");
  if (version < OLDEST_VERSION)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "FBX %u is too old; export it again as FBX 2011 or later", (guint) version);

  result->tick =
      1 / (plug_fbx_get_number (tree, clock, 0, version < 8000) == 0 ? NEW_TICKS : TICKS);
  result->rate = read_rate (tree, settings);
  result->unit = plug_fbx_get_property (tree, settings, "UnitScaleFactor", 1) / 100;
  if (!(result->unit > 1e-9 && result->unit < 1e9))
    return plug_fail (error, PLUG_ERROR_INVALID, "its UnitScaleFactor is not a length");
  return read_axes (tree, settings, result, error);
}

#include "formats/gltf/write/stand-in.h"

#include "model/pose.h"
#include "rig/face.h"

/* In metres. A short bone is thinner than this. */
#define RADIUS 0.02

typedef struct {
  GArray *positions; /* 3 floats each */
  GArray *joints;    /* 4 guint16 each */
  GArray *indices;
} Mesh;

static void
add_vertex (Mesh *mesh, PlugVec position, guint joint)
{
  const guint16 joints[4] = { (guint16) joint };
  float stored[3];

  plug_vec_store (position, stored);
  for (guint i = 0; i < 3; i++)
    stored[i] = isfinite (stored[i]) ? stored[i] : 0;
  g_array_append_vals (mesh->positions, stored, 1);
  g_array_append_vals (mesh->joints, joints, 1);
}

/* Two pyramids from @head to @tail that meet in a square @waist of the way along. */
static void
add_octahedron (Mesh *mesh, PlugVec head, PlugVec tail, double waist, double radius, guint joint)
{
  PlugVec along = plug_vec_subtract (tail, head);
  double length = plug_vec_length (along);
  PlugVec aside = fabs (along.x) < length / 2 ? (PlugVec){ 1, 0, 0 } : (PlugVec){ 0, 1, 0 };
  PlugVec spoke = plug_vec_cross (along, aside);
  PlugVec centre = plug_vec_add (head, plug_vec_scale (along, waist));
  guint32 first = mesh->positions->len;

  spoke = plug_vec_scale (spoke, radius / plug_vec_length (spoke));
  for (guint32 i = 0; i < 4; i++) {
    guint32 next = first + (i + 1) % 4;
    const guint32 faces[6] = { first + 4, next, first + i, first + 5, first + i, next };

    add_vertex (mesh, plug_vec_add (centre, spoke), joint);
    g_array_append_vals (mesh->indices, faces, 6);
    spoke = plug_vec_scale (plug_vec_cross (along, spoke), 1 / length);
  }
  add_vertex (mesh, head, joint);
  add_vertex (mesh, tail, joint);
}

/* Whether a node is a moving child of a root, as hips are over a root on the floor. */
static gboolean
roams (const PlugHeader *header, const PlugNode *node)
{
  return node->translation != PLUG_NONE && node->parent != PLUG_NONE &&
      header->nodes[node->parent].parent == PLUG_NONE;
}

/* A bone leads to each node that keeps its distance from its parent. The others get a marker. */
static void
add_shapes (Mesh *mesh, const PlugPose *rest)
{
  for (guint i = 0; i < rest->header->n_nodes; i++) {
    const PlugNode *node = &rest->header->nodes[i];
    PlugVec origin = rest->world[i].origin;
    PlugVec up = { 0, RADIUS, 0 };
    PlugVec head = node->parent != PLUG_NONE ? rest->world[node->parent].origin : origin;
    double length = plug_vec_length (plug_vec_subtract (origin, head));

    if (length > 0 && !roams (rest->header, node))
      add_octahedron (mesh, head, origin, 0.15, MIN (length / 10, RADIUS), (guint) node->parent);
    else
      add_octahedron (
          mesh, plug_vec_subtract (origin, up), plug_vec_add (origin, up), 0.5, RADIUS, i);
  }
}

/* As a 4 x 4 matrix, column by column. The identity if there is no inverse. */
static void
store_inverse (const PlugAffine *affine, float *out)
{
  const PlugVec *axis = affine->axis;
  double determinant = plug_vec_dot (plug_vec_cross (axis[0], axis[1]), axis[2]);
  gboolean finite = TRUE;

  for (guint row = 0; row < 3; row++) {
    PlugVec inverse =
        plug_vec_scale (plug_vec_cross (axis[(row + 1) % 3], axis[(row + 2) % 3]), 1 / determinant);
    const double entries[4] = { inverse.x, inverse.y, inverse.z,
      -plug_vec_dot (inverse, affine->origin) };

    for (guint column = 0; column < 4; column++) {
      out[column * 4 + row] = (float) entries[column];
      finite &= isfinite (out[column * 4 + row]) != 0;
    }
  }
  for (guint i = 0; i < 16; i++) {
    if (!finite || i % 4 == 3)
      out[i] = i % 5 == 0 ? 1 : 0;
  }
}

static guint
add_skin (PlugGltfDocument *document, const PlugPose *rest, guint first_node)
{
  guint n_nodes = rest->header->n_nodes;
  g_autofree float *inverses = g_new0 (float, (gsize) n_nodes * 16);
  guint index;
  GString *out = plug_gltf_open (document, PLUG_GLTF_SKINS, &index);

  plug_json_add_string_member (out, "name", rest->header->name);
  plug_json_open_member (out, "joints", '[');
  for (guint i = 0; i < n_nodes; i++) {
    plug_json_add_int (out, first_node + i);
    store_inverse (&rest->world[i], inverses + (gsize) i * 16);
  }
  g_string_append_c (out, ']');
  plug_json_add_int_member (out, "inverseBindMatrices",
      plug_gltf_add_accessor (
          document, &(PlugGltfArray){ inverses, PLUG_GLTF_FLOAT, 16, n_nodes, 0, FALSE }));
  g_string_append_c (out, '}');
  return index;
}

static void
add_attribute (PlugGltfDocument *document, const char *name, PlugGltfArray array)
{
  array.target = PLUG_GLTF_VERTICES;
  plug_json_add_int_member (
      document->lists[PLUG_GLTF_MESHES], name, plug_gltf_add_accessor (document, &array));
}

/* Leaves the mesh, its one primitive and that one's attributes open. */
static GString *
open_mesh (PlugGltfDocument *document, const char *name, const float *positions, guint n_vertices,
    const GArray *indices, guint *index)
{
  GString *out = plug_gltf_open (document, PLUG_GLTF_MESHES, index);

  plug_json_add_string_member (out, "name", name);
  g_string_append (out, ",\"primitives\":[{\"material\":0");
  plug_json_add_int_member (out, "indices",
      plug_gltf_add_accessor (document,
          &(PlugGltfArray){
              indices->data, PLUG_GLTF_UINT32, 1, indices->len, PLUG_GLTF_INDICES, FALSE }));
  g_string_append (out, ",\"attributes\":{");
  add_attribute (
      document, "POSITION", (PlugGltfArray){ positions, PLUG_GLTF_FLOAT, 3, n_vertices, 0, TRUE });
  return out;
}

void
plug_gltf_add_skeleton (
    PlugGltfDocument *document, PlugHeader *header, guint first_node, guint *mesh, guint *skin)
{
  g_autoptr (PlugPose) rest = plug_pose_new (header);
  g_autoptr (GArray) positions = g_array_new (FALSE, FALSE, 3 * sizeof (float));
  g_autoptr (GArray) joints = g_array_new (FALSE, FALSE, 4 * sizeof (guint16));
  g_autoptr (GArray) indices = g_array_new (FALSE, FALSE, sizeof (guint32));

  plug_pose_update (rest, header->defaults);
  add_shapes (&(Mesh){ positions, joints, indices }, rest);
  *skin = add_skin (document, rest, first_node);

  guint n_vertices = positions->len;
  g_autofree float *weights = g_new0 (float, (gsize) n_vertices * 4);
  GString *out = open_mesh (
      document, "bones", &g_array_index (positions, float, 0), n_vertices, indices, mesh);

  for (gsize i = 0; i < n_vertices; i++)
    weights[i * 4] = 1;
  add_attribute (document, "JOINTS_0",
      (PlugGltfArray){ joints->data, PLUG_GLTF_UINT16, 4, n_vertices, 0, FALSE });
  add_attribute (
      document, "WEIGHTS_0", (PlugGltfArray){ weights, PLUG_GLTF_FLOAT, 4, n_vertices, 0, FALSE });
  g_string_append (out, "}}]}");
}

/* Each target moves only the two top corners of its bar, so it is stored sparsely. */
static void
add_targets (PlugGltfDocument *document, guint n_bars, GString *out)
{
  const float lift[2][3] = { { 0, PLUG_GLTF_BAR_HEIGHT, 0 }, { 0, PLUG_GLTF_BAR_HEIGHT, 0 } };
  g_autofree guint32 *corners = g_new (guint32, (gsize) n_bars * 2);

  for (guint32 i = 0; i < n_bars * 2; i++)
    corners[i] = i / 2 * 4 + 2 + i % 2;

  guint lift_view =
      plug_gltf_add_view (document, &(PlugGltfArray){ lift, PLUG_GLTF_FLOAT, 3, 2, 0, FALSE });
  guint corner_view = plug_gltf_add_view (
      document, &(PlugGltfArray){ corners, PLUG_GLTF_UINT32, 1, (gsize) n_bars * 2, 0, FALSE });

  for (guint i = 0; i < n_bars; i++) {
    guint index;
    GString *accessor = plug_gltf_open (document, PLUG_GLTF_ACCESSORS, &index);

    g_string_append_printf (accessor,
        "\"componentType\":%d,\"count\":%u,\"type\":\"VEC3\",\"sparse\":{\"count\":2,"
        "\"indices\":{\"bufferView\":%u,\"byteOffset\":%u,\"componentType\":%d},"
        "\"values\":{\"bufferView\":%u}},\"min\":[0,0,0],\"max\":",
        PLUG_GLTF_FLOAT, n_bars * 4, corner_view, i * 8, PLUG_GLTF_UINT32, lift_view);
    plug_json_add_floats (accessor, lift[0], 3);
    g_string_append_c (accessor, '}');

    plug_json_open (out, '{');
    plug_json_add_int_member (out, "POSITION", index);
    g_string_append_c (out, '}');
  }
}

guint
plug_gltf_add_bars (
    PlugGltfDocument *document, const PlugHeader *header, const int *properties, guint n_bars)
{
  g_autofree float *positions = g_new0 (float, (gsize) n_bars * 4 * 3);
  g_autoptr (GArray) indices = g_array_new (FALSE, FALSE, sizeof (guint32));
  PlugFaceMap face = plug_face_map (header);
  guint index;

  for (guint32 bar = 0; bar < n_bars; bar++) {
    guint32 first = bar * 4;
    const guint32 faces[6] = { first, first + 1, first + 3, first, first + 3, first + 2 };

    g_array_append_vals (indices, faces, 6);
    for (guint corner = 0; corner < 4; corner++) {
      float *position = positions + (gsize) (first + corner) * 3;

      position[0] = PLUG_GLTF_BAR_PITCH * ((float) bar + (corner % 2 == 1 ? 0.8f : 0));
      position[1] = corner >= 2 ? PLUG_GLTF_BAR_PITCH / 4 : 0;
    }
  }

  GString *out = open_mesh (document, "bars", positions, n_bars * 4, indices, &index);

  g_string_append (out, "},\"targets\":[");
  add_targets (document, n_bars, out);
  g_string_append (out, "]}],\"weights\":[");
  for (guint i = 0; i < n_bars; i++)
    plug_json_add_floats (out, &header->properties[properties[i]].default_value, 1);
  /* glTF has no place for the names of targets, but this is where every tool looks. */
  g_string_append (out, "],\"extras\":{\"targetNames\":[");
  for (guint i = 0; i < n_bars; i++) {
    g_autofree char *name = plug_header_dup_property_name (header, properties[i]);
    gboolean is_shape = header->properties[properties[i]].node == PLUG_NONE &&
        plug_face_map_shape (&face, properties[i]) != PLUG_NONE;

    plug_json_add_string (out, is_shape ? plug_face_map_name (&face, header, properties[i]) : name);
  }
  g_string_append (out, "]}}");
  return index;
}

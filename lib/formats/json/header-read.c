#include "base/limits.h"
#include "formats/json/header.h"
#include "formats/json/printer.h"

#include <math.h>
#include <string.h>

/* Sets @value to that of an optional key, or NULL, and fails if it has another type. */
static gboolean
find_typed (const PlugJsonSchema *schema, const PlugJsonValue *object, const char *key,
    PlugJsonType type, const PlugJsonValue **value, GError **error)
{
  char what[32];

  *value = plug_json_find (object, key);
  g_snprintf (what, sizeof what, "\"%s\"", key);
  return *value == NULL || plug_json_expect (schema->json, *value, type, what, error);
}

static gboolean
expect_name (const PlugJsonSchema *schema, const PlugJsonValue *value, GError **error)
{
  if (!plug_json_expect (schema->json, value, PLUG_JSON_STRING, "a name", error))
    return FALSE;
  /* Room for the names of a node and of its property, each with a number. */
  return strlen (value->string) <= 2 * PLUG_MAX_NAME_SIZE + 32 ||
      plug_json_fail_limit (
          schema->json, value, error, "the name is longer than the limit of 1 KiB");
}

static gboolean
get_whole (const PlugJsonSchema *schema, const PlugJsonValue *value, const char *what,
    gint64 lowest, gint64 highest, gint64 *whole, GError **error)
{
  double number;

  if (!plug_json_get_number (schema->json, value, what, &number, error))
    return FALSE;
  if (!(number >= (double) lowest && number <= (double) highest) || number != rint (number))
    return plug_json_fail (schema->json, value, error,
        "%s must be a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, what, lowest,
        highest);
  *whole = (gint64) number;
  return TRUE;
}

static int
look_up (GHashTable *indices, const char *name)
{
  gpointer index;

  return g_hash_table_lookup_extended (indices, name, NULL, &index) ? GPOINTER_TO_INT (index)
                                                                    : PLUG_NONE;
}

/* Reads the optional @key of @object: a node's name, or its place in the list. */
static gboolean
find_node (const PlugJsonSchema *schema, const PlugJsonValue *object, const char *key, int *node,
    GError **error)
{
  const PlugJsonValue *value = plug_json_find (object, key);
  gint64 index = PLUG_NONE;

  if (value != NULL && value->type == PLUG_JSON_STRING) {
    index = look_up (schema->nodes, value->string);
    if (index == PLUG_NONE)
      return plug_json_fail (schema->json, value, error, "there is no node called %s",
          plug_excerpt (value->string, -1).text);
  } else if (value != NULL &&
      !get_whole (schema, value, "a node's index", PLUG_NONE, (gint64) schema->header->n_nodes - 1,
          &index, error)) {
    return FALSE;
  }
  *node = (int) index;
  return TRUE;
}

static gboolean
read_node (PlugJsonSchema *schema, const PlugJsonValue *object, GError **error)
{
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;
  float *const parts[] = { rest.translation, rest.rotation, rest.scale };
  const PlugJsonValue *name;
  const PlugJsonValue *id;

  if (!plug_json_expect (schema->json, object, PLUG_JSON_OBJECT, "a node", error) ||
      !find_typed (schema, object, "name", PLUG_JSON_STRING, &name, error) ||
      !find_typed (schema, object, "id", PLUG_JSON_STRING, &id, error))
    return FALSE;
  for (PlugKind kind = PLUG_KIND_TRANSLATION; kind <= PLUG_KIND_SCALE; kind++) {
    const PlugJsonValue *part = plug_json_find (object, plug_kind_name (kind));

    if (part != NULL &&
        !plug_json_get_floats (schema->json, part, plug_kind_name (kind), plug_kind_width (kind),
            parts[kind - PLUG_KIND_TRANSLATION], error))
      return FALSE;
  }

  PlugNode node = { name != NULL ? name->string : "", id != NULL ? id->string : NULL,
    .rest = rest };
  int index = plug_header_add_node_like (schema->header, &node, PLUG_NONE);

  if (!g_hash_table_contains (schema->nodes, node.name))
    g_hash_table_insert (schema->nodes, (gpointer) node.name, GINT_TO_POINTER (index));
  return TRUE;
}

static gboolean
read_nodes (PlugJsonSchema *schema, const PlugJsonValue *list, GError **error)
{
  if (list->length > PLUG_MAX_NODES)
    return plug_json_fail_limit (
        schema->json, list, error, "%u nodes are more than the limit of 100,000", list->length);
  PLUG_JSON_FOR_ITEMS (item, list) {
    if (!read_node (schema, item, error))
      return FALSE;
  }

  PlugNode *node = schema->header->nodes;

  PLUG_JSON_FOR_ITEMS (item, list) {
    if (!find_node (schema, item, "parent", &node++->parent, error))
      return FALSE;
  }
  return TRUE;
}

static int
add_property (
    PlugJsonSchema *schema, const PlugJsonValue *key, const char *name, PlugKind kind, int node)
{
  PlugHeader *header = schema->header;
  float unmoved = 0;

  if (node != PLUG_NONE && kind == PLUG_KIND_DISCRETE)
    unmoved = g_str_equal (name, "parent") ? (float) header->nodes[node].parent
                                           : (float) g_str_equal (name, "active");

  int index = plug_kind_is_motion (kind)
      ? plug_header_add_motion (header, node, kind)
      : plug_header_add_value (header, name, kind, node, unmoved);

  g_hash_table_insert (schema->properties, (gpointer) key->string, GINT_TO_POINTER (index));
  return index;
}

static gboolean
read_property (PlugJsonSchema *schema, const PlugJsonValue *key, GError **error)
{
  const PlugJsonValue *kind_name;
  const PlugJsonValue *name;
  const PlugJsonValue *axes;
  PlugKind kind = PLUG_KIND_SCALAR;
  int node;

  if (!expect_name (schema, key, error) ||
      !plug_json_expect (schema->json, key + 1, PLUG_JSON_OBJECT, "a property", error) ||
      !find_typed (schema, key + 1, "kind", PLUG_JSON_STRING, &kind_name, error) ||
      !find_typed (schema, key + 1, "name", PLUG_JSON_STRING, &name, error) ||
      !find_typed (schema, key + 1, "axes", PLUG_JSON_STRING, &axes, error) ||
      !find_node (schema, key + 1, "node", &node, error))
    return FALSE;
  if (g_hash_table_contains (schema->properties, key->string))
    return plug_json_fail (
        schema->json, key, error, "%s is here twice", plug_excerpt (key->string, -1).text);
  while (kind_name != NULL && !plug_json_is_word (kind_name, plug_kind_name (kind))) {
    if (kind++ == PLUG_KIND_SCALE)
      return plug_json_fail (schema->json, kind_name, error,
          "the kind must be scalar, discrete, translation, rotation or scale");
  }
  if (axes != NULL && strlen (axes->string) > 2)
    return plug_json_fail (schema->json, axes, error, "\"axes\" must be one or two of x, y and z");

  int index = add_property (schema, key, name != NULL ? name->string : key->string, kind, node);
  PlugProperty *property = &schema->header->properties[index];

  if (axes != NULL)
    g_strlcpy (property->axes, axes->string, sizeof property->axes);
  return TRUE;
}

static gboolean
read_properties (PlugJsonSchema *schema, const PlugJsonValue *object, GError **error)
{
  PLUG_JSON_FOR_KEYS (key, object) {
    if (!read_property (schema, key, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_set (PlugJsonSchema *schema, const char *group, const PlugJsonValue *key, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  if (!expect_name (schema, key, error) ||
      !plug_json_expect (schema->json, key + 1, PLUG_JSON_LIST, "a set of a group", error))
    return FALSE;
  PLUG_JSON_FOR_ITEMS (item, key + 1) {
    if (!expect_name (schema, item, error))
      return FALSE;
    g_ptr_array_add (names, (gpointer) item->string);
  }
  g_ptr_array_add (names, NULL);
  plug_header_add_set (schema->header, group, key->string, (const char *const *) names->pdata);
  return TRUE;
}

static gboolean
read_groups (PlugJsonSchema *schema, const PlugJsonValue *object, GError **error)
{
  PLUG_JSON_FOR_KEYS (group, object) {
    if (!expect_name (schema, group, error) ||
        !plug_json_expect (schema->json, group + 1, PLUG_JSON_OBJECT, "a group", error))
      return FALSE;
    PLUG_JSON_FOR_KEYS (set, group + 1) {
      if (!read_set (schema, group->string, set, error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
read_metadata (PlugJsonSchema *schema, const PlugJsonValue *object, GError **error)
{
  g_autoptr (GString) printed = g_string_new (NULL);

  PLUG_JSON_FOR_KEYS (key, object) {
    if (!plug_json_expect (schema->json, key, PLUG_JSON_STRING, "a metadata key", error))
      return FALSE;
    plug_json_add_value (g_string_truncate (printed, 0), key + 1);
    plug_header_set_metadata (schema->header, key->string,
        key[1].type == PLUG_JSON_STRING ? key[1].string : printed->str);
  }
  return TRUE;
}

static gboolean
read_bound (PlugJsonSchema *schema, const PlugJsonValue *object, GError **error)
{
  const PlugJsonValue *tolerance = plug_json_find (object, "tolerance");
  const PlugJsonValue *distance = plug_json_find (object, "distance");
  PlugBound *bound = &schema->header->bound;

  return (tolerance == NULL ||
             plug_json_get_number (schema->json, tolerance, "a bound", &bound->tolerance, error)) &&
      (distance == NULL ||
          plug_json_get_number (schema->json, distance, "a bound", &bound->distance, error));
}

static gboolean
read_name (PlugJsonSchema *schema, const PlugJsonValue *value, GError **error)
{
  schema->header->name = plug_header_keep_string (schema->header, value->string);
  return TRUE;
}

static gboolean
read_player_id (PlugJsonSchema *schema, const PlugJsonValue *value, GError **error)
{
  gint64 id;

  if (!get_whole (schema, value, "\"player_id\"", 0, G_MAXUINT32, &id, error))
    return FALSE;
  schema->header->player_id = (guint) id;
  return TRUE;
}

static gboolean
read_hold (PlugJsonSchema *schema, const PlugJsonValue *value, GError **error)
{
  schema->hold = value->number != 0;
  plug_header_set_metadata (schema->header, PLUG_JSON_HOLD_METADATA, schema->hold ? "1" : NULL);
  return TRUE;
}

static gboolean
read_defaults (PlugJsonSchema *schema, const PlugJsonValue *object, GError **error)
{
  schema->defaults = object;
  return TRUE;
}

static gboolean
read_version (PlugJsonSchema *schema, const PlugJsonValue *value, GError **error)
{
  if (value->number <= PLUG_JSON_VERSION)
    return TRUE;
  plug_json_set_error (schema->json, value, error, PLUG_ERROR_UNSUPPORTED,
      "the file is of a later version than %d, and needs a newer Plug", PLUG_JSON_VERSION);
  return FALSE;
}

/* In the order in which they are read. Those with no function belong to the timing. */
static const struct {
  const char *key;
  PlugJsonType type;
  gboolean (*read) (PlugJsonSchema *schema, const PlugJsonValue *value, GError **error);
} fields[] = {
  { "version", PLUG_JSON_NUMBER, read_version },
  { "name", PLUG_JSON_STRING, read_name },
  { "player_id", PLUG_JSON_NUMBER, read_player_id },
  { "bound", PLUG_JSON_OBJECT, read_bound },
  { "metadata", PLUG_JSON_OBJECT, read_metadata },
  { "hold", PLUG_JSON_BOOLEAN, read_hold },
  { "groups", PLUG_JSON_OBJECT, read_groups },
  { "nodes", PLUG_JSON_LIST, read_nodes },
  { "properties", PLUG_JSON_OBJECT, read_properties },
  { "defaults", PLUG_JSON_OBJECT, read_defaults },
  { .key = "rate" },
  { .key = "times" },
  { .key = "end" },
  { .key = "gaps" },
};

static gboolean
check_keys (
    const PlugJsonSchema *schema, PlugReader *reader, const PlugJsonValue *declared, GError **error)
{
  gboolean seen[G_N_ELEMENTS (fields)] = { FALSE };
  const PlugJsonValue *unknown = NULL;
  guint n_known = 0;

  PLUG_JSON_FOR_KEYS (key, declared) {
    guint i = 0;

    if (!expect_name (schema, key, error))
      return FALSE;
    while (i < G_N_ELEMENTS (fields) && !plug_json_is_word (key, fields[i].key))
      i++;
    n_known += i < G_N_ELEMENTS (fields);
    if (i == G_N_ELEMENTS (fields))
      unknown = unknown != NULL ? unknown : key;
    else if (seen[i]++)
      return plug_json_fail (schema->json, key, error, "\"%s\" is here twice", fields[i].key);
  }
  if (unknown != NULL && n_known == 0)
    return plug_json_fail (schema->json, unknown, error,
        "this is not Plug JSON: its header has %s, and none of Plug's keys, such as \"rate\"",
        plug_excerpt (unknown->string, -1).text);
  if (unknown != NULL)
    plug_reader_warn (reader, "the header has the unknown key %s%s, which is ignored",
        plug_excerpt (unknown->string, -1).text,
        declared->length - n_known > 1 ? " among others" : "");
  return TRUE;
}

gboolean
plug_json_schema_begin (PlugJsonSchema *schema, PlugReader *reader, const PlugJson *json,
    const PlugJsonValue *declared, GError **error)
{
  *schema = (PlugJsonSchema){
    .header = plug_header_new (reader->name),
    .json = json,
    .properties = g_hash_table_new (NULL, NULL),
    .nodes = g_hash_table_new (g_str_hash, g_str_equal),
  };
  if (declared == NULL)
    return TRUE;
  if (!plug_json_expect (json, declared, PLUG_JSON_OBJECT, "the header", error))
    return FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    const PlugJsonValue *value = NULL;

    if (fields[i].read != NULL &&
        !find_typed (schema, declared, fields[i].key, fields[i].type, &value, error))
      return FALSE;
    if (value != NULL && !fields[i].read (schema, value, error))
      return FALSE;
  }
  return check_keys (schema, reader, declared, error);
}

void
plug_json_schema_clear (PlugJsonSchema *schema)
{
  g_clear_pointer (&schema->header, plug_header_unref);
  g_clear_pointer (&schema->properties, g_hash_table_unref);
  g_clear_pointer (&schema->nodes, g_hash_table_unref);
}

int
plug_json_schema_use (PlugJsonSchema *schema, const PlugJsonValue *key, GError **error)
{
  int known = key->type == PLUG_JSON_STRING ? look_up (schema->properties, key->string) : PLUG_NONE;

  if (known != PLUG_NONE || !expect_name (schema, key, error))
    return known;
  if (schema->header->n_properties >= PLUG_MAX_VALUES) {
    plug_json_set_error (schema->json, key, error, PLUG_ERROR_LIMIT,
        "a frame has more values than the limit of 1,000,000");
    return PLUG_NONE;
  }

  /* "Hips.rotation" needs no declaring. */
  const char *dot = strrchr (key->string, '.');

  for (PlugKind kind = PLUG_KIND_TRANSLATION; dot != NULL && kind <= PLUG_KIND_SCALE; kind++) {
    g_autofree char *node_name = g_strndup (key->string, (gsize) (dot - key->string));
    int node = look_up (schema->nodes, node_name);

    if (node != PLUG_NONE && g_ascii_strcasecmp (dot + 1, plug_kind_name (kind)) == 0)
      return add_property (schema, key, plug_kind_name (kind), kind, node);
  }
  return add_property (schema, key, key->string, PLUG_KIND_SCALAR, PLUG_NONE);
}

/* A property that has only a default becomes a constant, unless it is in a group: a header lists
 * the defaults of all a group's sets, of which the stream drives only one. */
static gboolean
apply_defaults (PlugJsonSchema *schema, GError **error)
{
  PlugHeader *header = schema->header;
  g_autoptr (GHashTable) grouped = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < header->n_sets; i++) {
    for (GStrv name = header->sets[i].properties; *name != NULL; name++)
      g_hash_table_add (grouped, *name);
  }

  PLUG_JSON_FOR_KEYS (key, schema->defaults) {
    if (key->type == PLUG_JSON_STRING && g_hash_table_contains (grouped, key->string) &&
        !g_hash_table_contains (schema->properties, key->string))
      continue;

    int index = plug_json_schema_use (schema, key, error);

    if (index == PLUG_NONE)
      return FALSE;
    if (plug_kind_is_motion (header->properties[index].kind))
      return plug_json_fail (
          schema->json, key, error, "the default of a node's motion belongs in \"nodes\"");
    if (!plug_json_get_floats (
            schema->json, key + 1, "a default", 1, &header->properties[index].default_value, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
plug_json_schema_finish (PlugJsonSchema *schema, PlugRate rate, GError **error)
{
  plug_header_set_rate (schema->header, rate.n, rate.d);
  return (schema->defaults == NULL || apply_defaults (schema, error)) &&
      plug_header_seal (schema->header, error);
}

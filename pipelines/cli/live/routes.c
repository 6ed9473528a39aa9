#include "live/routes.h"

#include "base/containers.h"
#include "common/options.h"
#include "net/protocols.h"

char *
cli_dup_protocol_names (void)
{
  GString *names = g_string_new (plug_protocols[0]->name);

  for (guint i = 1; plug_protocols[i] != NULL; i++)
    g_string_append_printf (
        names, "%s%s", plug_protocols[i + 1] != NULL ? ", " : " or ", plug_protocols[i]->name);
  return g_string_free (names, FALSE);
}

static gboolean
parse_destination (const char *text, CliDestination *destination, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, "://", 2);
  g_autofree char *names = cli_dup_protocol_names ();
  CliEndpoint *endpoint = &destination->endpoint;

  destination->protocol = g_strv_length (parts) == 2 ? plug_protocol_find (parts[0]) : NULL;
  if (destination->protocol != NULL &&
      !cli_endpoint_parse (g_strchomp (g_strdelimit (parts[1], "/", ' ')),
          destination->protocol->default_port, endpoint, error))
    return FALSE;
  return (endpoint->host != NULL && endpoint->port != 0) ||
      cli_usage_error (error, "--send needs PROTOCOL://HOST:PORT, with %s, not '%s'", names, text);
}

static void
clear_destination (gpointer destination)
{
  cli_endpoint_clear (&((CliDestination *) destination)->endpoint);
}

static void
clear_route (gpointer data)
{
  CliRoute *route = data;

  g_ptr_array_unref (route->names);
  g_array_unref (route->destinations);
}

static CliRoute *
get_last (GArray *routes)
{
  return &g_array_index (routes, CliRoute, routes->len - 1);
}

static void
add_route (GArray *routes)
{
  CliRoute route = { g_ptr_array_new_with_free_func (g_free),
    plug_array_new (sizeof (CliDestination), clear_destination) };

  g_array_append_val (routes, route);
}

GArray *
cli_routes_new (void)
{
  GArray *routes = plug_array_new (sizeof (CliRoute), clear_route);

  add_route (routes);
  return routes;
}

gboolean
cli_routes_add_stream (const char *option, const char *name, gpointer routes, GError **error)
{
  if (get_last (routes)->destinations->len > 0)
    add_route (routes);
  g_ptr_array_add (get_last (routes)->names, g_strdup (name));
  return TRUE;
}

static gboolean
has_destination (const GArray *routes, const CliDestination *wanted)
{
  PLUG_FOR_ELEMENTS (const CliRoute, route, routes) {
    PLUG_FOR_ELEMENTS (const CliDestination, other, route->destinations) {
      if (other->protocol == wanted->protocol && other->endpoint.port == wanted->endpoint.port &&
          g_ascii_strcasecmp (other->endpoint.host, wanted->endpoint.host) == 0)
        return TRUE;
    }
  }
  return FALSE;
}

gboolean
cli_routes_add_destination (const char *option, const char *text, gpointer routes, GError **error)
{
  CliDestination destination = { 0 };
  gboolean is_valid = parse_destination (text, &destination, error) &&
      (!has_destination (routes, &destination) ||
          cli_usage_error (error, "--send %s is given twice", text));

  if (is_valid)
    g_array_append_val (get_last (routes)->destinations, destination);
  else
    clear_destination (&destination);
  return is_valid;
}

static void
join_routes (GArray *routes)
{
  CliRoute *first = &g_array_index (routes, CliRoute, 0);

  for (CliRoute *route = first + 1; route <= get_last (routes); route++) {
    gsize n_moved;
    g_autofree CliDestination *moved = g_array_steal (route->destinations, &n_moved);

    g_array_append_vals (first->destinations, moved, (guint) n_moved);
    g_ptr_array_extend (first->names, route->names, NULL, NULL);
    g_ptr_array_set_free_func (route->names, NULL);
  }
  g_array_set_size (routes, 1);
}

gboolean
cli_routes_finish (GArray *routes, gboolean has_key, GError **error)
{
  if (g_array_index (routes, CliRoute, 0).names->len == 0 ||
      get_last (routes)->destinations->len == 0)
    join_routes (routes);
  if (!has_key)
    return TRUE;

  PLUG_FOR_ELEMENTS (const CliRoute, route, routes) {
    if (route->destinations->len == 0)
      return cli_usage_error (error, "--key-file has no effect without --send plug://HOST");
    PLUG_FOR_ELEMENTS (const CliDestination, destination, route->destinations) {
      if (destination->protocol != &plug_own_protocol)
        return cli_usage_error (
            error, "--key-file can sign only plug://, not %s://", destination->protocol->name);
    }
  }
  return TRUE;
}

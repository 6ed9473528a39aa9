#include "live/endpoint.h"

#include "common/options.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

gboolean
cli_endpoint_parse (const char *text, guint default_port, CliEndpoint *endpoint, GError **error)
{
  const char *colon = strrchr (text, ':');
  guint64 port = default_port;

  if (colon != NULL && strchr (colon, ']') != NULL)
    colon = NULL;

  gboolean is_port_alone =
      colon == NULL && (default_port == 0 || strspn (text, "0123456789") == strlen (text));
  const char *digits = is_port_alone ? text : colon != NULL ? colon + 1 : NULL;
  gsize length = is_port_alone ? 0 : colon != NULL ? (gsize) (colon - text) : strlen (text);
  gboolean has_brackets = length >= 2 && text[0] == '[' && text[length - 1] == ']';

  if (!has_brackets && memchr (text, ':', length) != NULL)
    return cli_usage_error (
        error, "an IPv6 address needs brackets, as in [::1]:8080, not '%s'", text);
  if (digits != NULL && !g_ascii_string_to_unsigned (digits, 10, 0, G_MAXUINT16, &port, NULL))
    return cli_usage_error (error, "'%s' needs to end in a port from 0 to 65535", text);

  endpoint->host = length > 0 ? g_strndup (text + has_brackets, length - 2 * has_brackets) : NULL;
  endpoint->port = (guint) port;
  return TRUE;
}

void
cli_endpoint_clear (CliEndpoint *endpoint)
{
  g_clear_pointer (&endpoint->host, g_free);
}

char *
cli_dup_own_addresses (void)
{
  GString *list = g_string_new (NULL);
  struct ifaddrs *interfaces = NULL;
  char text[INET_ADDRSTRLEN];

  if (getifaddrs (&interfaces) == 0) {
    for (const struct ifaddrs *each = interfaces; each != NULL; each = each->ifa_next) {
      const struct sockaddr_in *address = (const struct sockaddr_in *) each->ifa_addr;

      if (address != NULL && address->sin_family == AF_INET &&
          (each->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) == IFF_RUNNING)
        g_string_append_printf (list, "%s%s", list->len > 0 ? " or " : "",
            inet_ntop (AF_INET, &address->sin_addr, text, sizeof text));
    }
    freeifaddrs (interfaces);
  }
  if (list->len == 0)
    g_string_append (list, "127.0.0.1");
  return g_string_free (list, FALSE);
}

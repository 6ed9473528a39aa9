#pragma once

#include <glib.h>

typedef struct {
  char *host; /* or NULL */
  guint port;
} CliEndpoint;

/* Reads "PORT", "HOST:PORT" or "[IPV6]:PORT". With a @default_port, "HOST" will do as well. */
gboolean cli_endpoint_parse (
    const char *text, guint default_port, CliEndpoint *endpoint, GError **error);
void cli_endpoint_clear (CliEndpoint *endpoint);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliEndpoint, cli_endpoint_clear)

/* The IPv4 addresses at which other devices can reach this computer: "10.0.0.2 or 192.168.1.5". */
char *cli_dup_own_addresses (void);

/* Which streams `plug play` is to send where: its --stream and --send options, in their order. */
#pragma once

#include "live/endpoint.h"
#include "net/protocol.h"

typedef struct {
  const PlugProtocol *protocol;
  CliEndpoint endpoint;
} CliDestination;

/* A run of --stream, and the run of --send that follows it. */
typedef struct {
  GPtrArray *names;     /* none stands for every stream */
  GArray *destinations; /* of CliDestination */
} CliRoute;

/* An array of CliRoute, which always has one. */
GArray *cli_routes_new (void);

/* These are callbacks of GOption, whose data is that array. */
gboolean cli_routes_add_stream (
    const char *option, const char *name, gpointer routes, GError **error);
gboolean cli_routes_add_destination (
    const char *option, const char *text, gpointer routes, GError **error);

/* Comes after the last option. Unless each --send has a --stream ahead of it, and each --stream a
 * --send after it, the order says nothing and the routes become one. With @has_key, every
 * destination must be signable. */
gboolean cli_routes_finish (GArray *routes, gboolean has_key, GError **error);

/* "plug, avatar, vmc or livelink" */
char *cli_dup_protocol_names (void);

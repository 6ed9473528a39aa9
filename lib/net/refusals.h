/* Counts the datagrams that a receiver turns away, by their host and the reason. */
#pragma once

#include <glib.h>

typedef struct {
  guint8 host[16]; /* IPv6, or IPv4 mapped into it */
  guint16 port;
} PlugAddress;

typedef enum {
  PLUG_REFUSED_HOST,      /* it is not among those allowed */
  PLUG_REFUSED_UNSIGNED,  /* it lacks the receiver's key */
  PLUG_REFUSED_NEEDS_KEY, /* it looks signed, and the receiver has no key */
  PLUG_REFUSED_UNKNOWN,   /* it is in no known protocol */
  PLUG_REFUSED_ID,        /* another sender has its player id */
  PLUG_REFUSED_FULL,      /* there are too many senders */
  PLUG_N_REFUSAL_REASONS,
} PlugRefusalReason;

typedef struct {
  PlugRefusalReason reason;
  gboolean has_host; /* or else it counts all the hosts for which the list had no room */
  PlugAddress address;
  guint64 n_packets;
} PlugRefusal;

#define PLUG_MAX_REFUSED_HOSTS 32

/* Start from zeros. Entries keep their places. */
typedef struct {
  PlugRefusal entries[PLUG_MAX_REFUSED_HOSTS + PLUG_N_REFUSAL_REASONS];
  guint length;
} PlugRefusals;

void plug_refusals_add (PlugRefusals *refusals, PlugRefusalReason reason, const PlugAddress *from);

/* The name that statistics give it, such as "needs-key". */
const char *plug_refusal_reason_name (PlugRefusalReason reason);

gboolean plug_address_has_same_host (const PlugAddress *a, const PlugAddress *b);

/* The `stats` property of plugudpsrc and plugroomsrc. */
#pragma once

#include "net/receiver.h"

#include <gst/gst.h>

/* @receiver may be NULL. @n_dropped counts what it gave out and downstream had no room for. */
GstStructure *gst_plug_net_stats_new (const PlugReceiver *receiver, guint64 n_dropped);

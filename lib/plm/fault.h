/* Damage in a file, which reading passes over. It is reported as a GError of this domain. */
#pragma once

#include <glib.h>

#define PLUG_PLM_FAULT (g_quark_from_static_string ("plug-plm-fault"))

typedef enum {
  PLUG_PLM_FAULT_HOLE,     /* records are lost, and others may follow */
  PLUG_PLM_FAULT_END,      /* all the rest is lost */
  PLUG_PLM_FAULT_REPEAT,   /* blocks that have come before are passed over */
  PLUG_PLM_FAULT_HARMLESS, /* no record is lost */
} PlugPlmFault;

typedef enum {
  PLUG_PLM_READ_OK,
  PLUG_PLM_READ_FAULT, /* the error is a PlugPlmFault, and reading can go on */
  PLUG_PLM_READ_END,
  PLUG_PLM_READ_ERROR,
} PlugPlmRead;

/* Sets @error as an expression, for `return plug_plm_fault (...)`. */
#define plug_plm_fault(error, code, ...) \
  (g_set_error (error, PLUG_PLM_FAULT, code, __VA_ARGS__), PLUG_PLM_READ_FAULT)

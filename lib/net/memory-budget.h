/* Bounds the memory that datagrams can tie up. Each stream has a little of its own, so that no
 * sender can starve another, and draws the rest from a pool that all share. */
#pragma once

#include <glib.h>

#define PLUG_MEMORY_BUDGET_OWN (128 << 10)
#define PLUG_MEMORY_BUDGET_MOST (24 << 20)
#define PLUG_MEMORY_BUDGET_POOL (64 << 20)

/* Added to each size, for the structures that hold the bytes. */
#define PLUG_MEMORY_BUDGET_OVERHEAD 256

typedef struct {
  gsize *drawn; /* from the pool, by all streams */
  gsize held;
} PlugMemoryBudget;

static inline gsize
plug_memory_budget_excess (gsize held)
{
  return held > PLUG_MEMORY_BUDGET_OWN ? held - PLUG_MEMORY_BUDGET_OWN : 0;
}

static inline gboolean
plug_memory_budget_reserve (PlugMemoryBudget *budget, gsize size)
{
  gsize held = budget->held + size + PLUG_MEMORY_BUDGET_OVERHEAD;
  gsize drawn =
      *budget->drawn + plug_memory_budget_excess (held) - plug_memory_budget_excess (budget->held);

  if (held > PLUG_MEMORY_BUDGET_MOST || drawn > PLUG_MEMORY_BUDGET_POOL)
    return FALSE;
  budget->held = held;
  *budget->drawn = drawn;
  return TRUE;
}

static inline void
plug_memory_budget_release (PlugMemoryBudget *budget, gsize size)
{
  gsize held = budget->held - size - PLUG_MEMORY_BUDGET_OVERHEAD;

  *budget->drawn -= plug_memory_budget_excess (budget->held) - plug_memory_budget_excess (held);
  budget->held = held;
}

#include "base/digest.h"

#include <nettle/version.h>

PlugHasher
plug_hasher (void)
{
  PlugHasher hasher = { 0 };

  sha256_init (&hasher.context);
  return hasher;
}

void
plug_hasher_add (PlugHasher *hasher, const guint8 *data, gsize size)
{
  /* An empty array may have no address. */
  if (size > 0)
    sha256_update (&hasher->context, size, data);
  hasher->size += size;
}

PlugDigest
plug_hasher_get_digest (const PlugHasher *hasher)
{
  struct sha256_ctx context = hasher->context;
  PlugDigest digest = { .size = hasher->size };

#if NETTLE_VERSION_MAJOR >= 4
  sha256_digest (&context, digest.sha256);
#else
  sha256_digest (&context, sizeof digest.sha256, digest.sha256);
#endif
  return digest;
}

gboolean
plug_digest_equal (const PlugDigest *a, const PlugDigest *b)
{
  return a->size == b->size && memcmp (a->sha256, b->sha256, PLUG_SHA256_SIZE) == 0;
}

void
plug_sha256_print (const guint8 *sha256, char *digits)
{
  for (gsize i = 0; i < PLUG_SHA256_SIZE; i++)
    g_snprintf (digits + 2 * i, 3, "%02x", sha256[i]);
}

char *
plug_digest_to_text (const PlugDigest *digest)
{
  char digits[PLUG_SHA256_DIGITS + 1];

  plug_sha256_print (digest->sha256, digits);
  return g_strdup (digits);
}

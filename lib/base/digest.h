/* The size and SHA-256 of a whole file. Nettle uses the processor's instructions for the hash,
 * which GChecksum does not. */
#pragma once

#include <glib.h>
#include <nettle/sha2.h>

#define PLUG_SHA256_SIZE 32
#define PLUG_SHA256_DIGITS (2 * PLUG_SHA256_SIZE)

typedef struct {
  guint64 size;
  guint8 sha256[PLUG_SHA256_SIZE];
} PlugDigest;

typedef struct {
  guint64 size;
  struct sha256_ctx context;
} PlugHasher;

PlugHasher plug_hasher (void);
void plug_hasher_add (PlugHasher *hasher, const guint8 *data, gsize size);

/* Of all that has been added. */
PlugDigest plug_hasher_get_digest (const PlugHasher *hasher);

gboolean plug_digest_equal (const PlugDigest *a, const PlugDigest *b);

/* Writes PLUG_SHA256_DIGITS hexadecimal digits and a NUL. */
void plug_sha256_print (const guint8 *sha256, char *digits);

/* The hash, in hexadecimal. */
char *plug_digest_to_text (const PlugDigest *digest);

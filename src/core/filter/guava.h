/* The bytes of Guava's BloomFilter.writeTo and readFrom. */
#ifndef BB_FILTER_GUAVA_H
#define BB_FILTER_GUAVA_H

#include "core/base/buffer.h"

/* The funnel is "long", "integer", "string" or "bytes", in any letter case. */
extern BbBuffer bb_guava_export(const BbSource *value, const char *funnel);
extern BbBuffer bb_guava_import(const uint8_t *bytes, size_t size, const char *funnel);

#endif

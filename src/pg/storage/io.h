/* Text and binary input and output, which all types do in the same way. */
#ifndef BB_IO_H
#define BB_IO_H

#include "pg/compat.h"

#include "core/base/buffer.h"

typedef struct BbTypeIo
{
	const char *name;

	/* Fails unless the bytes are a whole, well-formed value. */
	void (*validate)(const uint8_t *bytes, size_t size);

	/* Reads text other than \x and hex digits; NULL if the type has no such text. */
	BbBuffer (*parse)(const char *text, size_t length);
} BbTypeIo;

/* The bodies of a type's input, receive and from-bytea functions. */
extern Datum bb_io_input(FunctionCallInfo fcinfo, const BbTypeIo *type);
extern Datum bb_io_receive(FunctionCallInfo fcinfo, const BbTypeIo *type);
extern Datum bb_io_from_bytea(FunctionCallInfo fcinfo, const BbTypeIo *type);

/* \x and the hex of the value, whatever bytea_output says. */
extern char *bb_io_hex(const BbSource *value);

/* Hand a finished value to the server, without a copy. */
static inline Datum
bb_buffer_datum(BbBuffer value)
{
	bb_buffer_reserve(&value, 0);

	uint8_t *block = value.data - BB_BUFFER_HEADROOM;

	StaticAssertStmt(BB_BUFFER_HEADROOM == VARHDRSZ, "the headroom holds a varlena header");
	SET_VARSIZE(block, value.size + VARHDRSZ);
	return PointerGetDatum(block);
}

#endif

/* Unpacking the arguments of the bitmap functions. */
#ifndef BB_BITMAP_ARGUMENTS_H
#define BB_BITMAP_ARGUMENTS_H

#include "pg/storage/io.h"
#include "pg/storage/stored.h"

#include "core/bitmap/bitmap.h"
#include "core/bitmap/expression.h"

/* The reader need not be closed: its memory goes with the call's. */
static inline void
bb_reader_arg(BbReader *reader, FunctionCallInfo fcinfo, int number, BbAccess access)
{
	BbSource source = bb_stored_arg(fcinfo, number, access);

	bb_reader_open(reader, &source);
}

/* A count that the user gives under this name; 22023 if it is below the least. */
static inline uint64_t
bb_count_arg(FunctionCallInfo fcinfo, int number, const char *name, int64 least)
{
	int64 count = PG_GETARG_INT64(number);

	if (count < least)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must be at least %lld", name, (long long) least),
				errdetail("It is %lld.", (long long) count));
	return (uint64_t) count;
}

/* The ids of a range of integer or bigint; 42804 for other ranges. In ranges.c. */
extern BbOperand bb_range_datum_operand(Datum range);

/* 22003 unless the numeric is a whole number within bigint. In numbers.c. */
extern int64_t bb_numeric_id(Datum number);

typedef enum BbOperandType
{
	BB_OF_BITMAP,
	BB_OF_RANGE,
	BB_OF_ID
} BbOperandType;

/* Field by field, since copying a whole operand that was just written stalls the CPU. */
BB_INLINE void
bb_operand_arg(BbOperand *operand, FunctionCallInfo fcinfo, int number, BbOperandType type)
{
	operand->reader = NULL;
	operand->is_range = type != BB_OF_BITMAP;
	operand->first = operand->last = type == BB_OF_ID ? PG_GETARG_INT64(number) : 0;
	if (type == BB_OF_BITMAP && bb_stored_is_plain(PG_GETARG_DATUM(number)))
	{
		operand->source.data = (const uint8_t *) VARDATA_ANY(PG_GETARG_POINTER(number));
		operand->source.size = VARSIZE_ANY_EXHDR(PG_GETARG_POINTER(number));
		operand->source.handle = operand->source.before = operand->source.after = 0;
	}
	else if (type == BB_OF_BITMAP)
		operand->source = bb_stored_arg(fcinfo, number, BB_READ_BULK);
	else if (type == BB_OF_RANGE)
		*operand = bb_range_datum_operand(PG_GETARG_DATUM(number));
}

/* An integer of this many bytes. The rest of its Datum is not always sign-extended. */
BB_INLINE int64_t
bb_datum_id(Datum value, int width)
{
	return width == 8	? DatumGetInt64(value)
		   : width == 4 ? DatumGetInt32(value)
						: DatumGetInt16(value);
}

/* Defines name2, name4 and name8 for the three integer types, as body(fcinfo, width). */
#define BB_SQL_FOR_WIDTH(name, body, width)                                                        \
	BB_SQL_FUNCTION(name##width);                                                                  \
	Datum name##width(PG_FUNCTION_ARGS)                                                            \
	{                                                                                              \
		return body(fcinfo, width);                                                                \
	}                                                                                              \
	extern int no_such_variable
#define BB_SQL_FOR_EACH_WIDTH(name, body)                                                          \
	BB_SQL_FOR_WIDTH(name, body, 2);                                                               \
	BB_SQL_FOR_WIDTH(name, body, 4);                                                               \
	BB_SQL_FOR_WIDTH(name, body, 8)

#endif

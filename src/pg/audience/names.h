/* Small questions to the catalogs about relations and types. */
#ifndef BB_AUDIENCE_NAMES_H
#define BB_AUDIENCE_NAMES_H

#include "pg/audience/source.h"

#include "catalog/pg_class.h"
#include "catalog/pg_type.h"

/* All zeros if there is no such relation. */
extern FormData_pg_class bb_class_of(Oid relation);

static inline Oid
bb_owner_of(Oid relation)
{
	return bb_class_of(relation).relowner;
}

/* Quoted, and with its schema. */
extern char *bb_qualified_name(Oid relation);
extern char *bb_column_name(const BbTracked *tracked, int column);

/* As SQL reads a name that is not in quotes. */
extern char *bb_folded_name(const char *name);

/* 42P01 if it does not exist once it is locked. */
extern void bb_lock_existing(Oid relation, LOCKMODE lock);

/* 42501 unless the current user owns it. */
extern void bb_check_owner(Oid relation);

static inline bool
bb_is_integer_type(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

static inline int64
bb_integer_of(Oid type, Datum value)
{
	return type == INT2OID	 ? DatumGetInt16(value)
		   : type == INT4OID ? DatumGetInt32(value)
							 : DatumGetInt64(value);
}

/* NULL if the column's type suits its part; else what to do about it. */
extern const char *bb_type_hint(const BbColumn *column, bool is_key);

/* The number of the tracked tag or measure of this name; -1 if there is none. */
extern int bb_find_column(const BbTracked *tracked, const char *name, bool is_measure);

#endif
